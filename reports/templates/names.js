// Lets long names break after their dots, and not in the middle of a word. The marks are added here
// and not in the file, so that a search of the file still finds each name whole.

const longestWord = 24;

/**
 * @param {string} text
 * @returns {string[]} The parts between which a line may break.
 */
function partsOf(text) {
  const isLong = new RegExp(`\\S{${longestWord}}`);
  /** @type {(parts: string[], place: RegExp) => string[]} */
  const split = (parts, place) => parts.flatMap((part) => (isLong.test(part) ? part.split(place) : part));
  const atMarks = split([text], /(?<=[./$_=,:])(?=\S)/);
  const atCapitals = split(atMarks, /(?<=[a-z])(?=[A-Z])/);
  return atCapitals.flatMap((part) => (isLong.test(part) ? part.match(/.{1,16}/gsu) ?? [] : part));
}

/** @param {Node} root */
function markBreaks(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  /** @type {Text[]} */
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    const parts = partsOf(text.data);
    if (parts.length < 2 || text.parentElement?.closest('svg, q')) continue;
    text.replaceWith(...parts.flatMap((part) => [document.createElement('wbr'), part]).slice(1));
  }
}

const main = document.querySelector('main');
if (main) {
  markBreaks(main);
  main.classList.add('has-breaks');
  // The dominator tree gains rows as it unfolds.
  const observer = new MutationObserver((changes) => {
    for (const change of changes) change.addedNodes.forEach(markBreaks);
  });
  for (const body of main.querySelectorAll('tbody')) observer.observe(body, { childList: true });
}

export {};
