// Reads exact values off the charts, by pointer, touch and keyboard. The charts are drawn already.
// Whatever this script shows, it sets as text.

/**
 * Lets a reader move over the entries of a figure.
 * @param {HTMLElement} figure
 * @param {number} count
 * @param {(across: number, down: number) => number} nearest Takes a share of the width, and pixels.
 * @param {(entry: number) => void} show
 */
function makeReadable(figure, count, nearest, show) {
  const plot = figure.querySelector('svg');
  if (!plot || count === 0) return;
  let current = count - 1;
  /** @param {number} entry */
  const choose = (entry) => {
    current = Math.max(0, Math.min(count - 1, entry));
    show(current);
  };
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const box = plot.getBoundingClientRect();
    choose(nearest((event.clientX - box.left) / box.width, event.clientY - box.top));
  };
  plot.addEventListener('pointermove', follow);
  plot.addEventListener('pointerdown', follow);
  figure.addEventListener('focus', () => choose(current));
  figure.addEventListener('keydown', (event) => {
    /** @type {Record<string, number | undefined>} */
    const steps = {
      ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1,
      PageUp: -10, PageDown: 10, Home: -count, End: count,
    };
    const step = steps[event.key];
    if (step === undefined) return;
    event.preventDefault();
    choose(current + step);
  });
}

/**
 * @param {number[]} values
 * @param {number} wanted
 * @returns {number} The index of the value that is closest to the wanted one.
 */
function closest(values, wanted) {
  const distances = values.map((value) => Math.abs(value - wanted));
  return distances.indexOf(Math.min(...distances));
}

/**
 * @param {number} value
 * @param {boolean} inBytes
 * @returns {string}
 */
function exactly(value, inBytes) {
  const digits = value.toLocaleString('en-US');
  if (!inBytes) return digits;
  return value < 2 ** 20 ? `${digits} B` : `${(value / 2 ** 20).toFixed(1)} MiB (${digits} B)`;
}

/** @param {HTMLElement} figure */
function readLines(figure) {
  const lines = [...figure.querySelectorAll('b')].map((output) => {
    const points = (output.dataset.values ?? '').split(' ').map((pair) => pair.split(':'));
    return {output, values: new Map(points.map(([x, y]) => [Number(x), Number(y)]))};
  });
  const places = [...new Set(lines.flatMap((line) => [...line.values.keys()]))];
  places.sort((a, b) => a - b);
  const left = Number(figure.dataset.left);
  const width = Number(figure.dataset.right) - left;
  makeReadable(figure, places.length, (across) => closest(places, left + across * width), (entry) => {
    const x = places[entry];
    for (const end of ['x1', 'x2']) {
      figure.querySelector('.cursor')?.setAttribute(end, `${100 * (x - left) / width}%`);
    }
    figure.querySelector('.readout')?.replaceChildren(
        `At ${figure.dataset.xName} ${exactly(x, false)}:`);
    for (const {output, values} of lines) {
      const value = values.get(x);
      output.textContent = value === undefined ? 'no sample' : exactly(value, 'bytes' in figure.dataset);
    }
  });
}

/** @param {HTMLElement} figure */
function readLives(figure) {
  const bars = [...figure.querySelectorAll('.bar')];
  const middles = bars.map((bar) => Number(bar.getAttribute('y')) + Number(bar.getAttribute('height')) / 2);
  const readout = figure.querySelector('.readout');
  readout?.replaceChildren('Point at a bar, or use the arrow keys.');
  makeReadable(figure, bars.length, (_, down) => closest(middles, down), (entry) => {
    figure.querySelector('.chosen')?.classList.remove('chosen');
    bars[entry].classList.add('chosen');
    readout?.replaceChildren(bars[entry].textContent ?? '');
  });
}

for (const figure of document.querySelectorAll('figure')) {
  (figure.classList.contains('lives') ? readLives : readLines)(figure);
}

export {};
