// Unfolds the dominator tree in place. Each arrow is a link to the page of its row's children, so
// the tree can also be walked without this script. The rows are taken from that page as they are.

/**
 * The URLs of the links that are unfolded. They are kept with the browser's history, so that Back
 * finds the tree as it was left.
 * @type {Set<string>}
 */
const unfolded = new Set(history.state?.unfolded);

/**
 * @param {Element | null} row
 * @returns {number} Less than zero if there is no row.
 */
function depthOf(row) {
  return row instanceof HTMLElement ? Number(row.style.getPropertyValue('--depth')) : -1;
}

/**
 * @param {string} text
 * @param {Element} [link]
 * @returns {HTMLTableRowElement}
 */
function messageRow(text, link) {
  const row = document.createElement('tr');
  const cell = row.insertCell();
  cell.colSpan = 3;
  cell.append(link ?? text);
  link?.replaceChildren(text);
  return row;
}

/**
 * @param {string} url
 * @param {number} depth
 * @returns {Promise<HTMLTableRowElement[]>} The rows of that page, and one for its next page.
 */
async function fetchRows(url, depth) {
  /** @type {HTMLTableRowElement[]} */
  let rows;
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(response.statusText);
    const page = new DOMParser().parseFromString(await response.text(), 'text/html');
    rows = [...page.querySelector('tbody')?.rows ?? []];
    const next = page.querySelector('[rel=next]');
    next?.classList.add('more');
    if (next) rows.push(messageRow(`Show more (these go up to ${pageEnd(page)})`, next));
  } catch (error) {
    rows = [messageRow(`leakloop serve does not answer: ${error}`)];
  }
  for (const row of rows) row.style.setProperty('--depth', String(depth));
  return rows;
}

/**
 * @param {Document} page
 * @returns {string} Such as "50 of 1,200".
 */
function pageEnd(page) {
  return page.querySelector('.pager span')?.textContent?.replace(/.* to /, '') ?? '';
}

/**
 * Puts the rows that a link leads to below its own row, or for "Show more" in its place.
 * @param {HTMLAnchorElement} link
 * @param {HTMLTableRowElement} row
 * @returns {Promise<HTMLTableRowElement[]>} Those rows.
 */
async function unfold(link, row) {
  const isArrow = link.matches('.unfold');
  unfolded.add(link.href);
  if (isArrow) link.ariaExpanded = 'true';
  const rows = await fetchRows(link.href, depthOf(row) + (isArrow ? 1 : 0));
  if (isArrow) removeRowsBelow(row);
  if (!unfolded.has(link.href)) return []; // It was folded again meanwhile.
  row.after(...rows);
  if (!isArrow) row.remove();
  await restore(rows);
  return rows;
}

/** @param {HTMLTableRowElement} row */
function removeRowsBelow(row) {
  while (depthOf(row.nextElementSibling) > depthOf(row)) row.nextElementSibling?.remove();
}

/** @param {Iterable<HTMLTableRowElement>} rows */
async function restore(rows) {
  for (const row of rows) {
    const link = row.querySelector('.unfold, .more');
    if (link instanceof HTMLAnchorElement && unfolded.has(link.href)) await unfold(link, row);
  }
}

/**
 * @param {HTMLAnchorElement} link
 * @param {HTMLTableRowElement} row
 */
async function toggle(link, row) {
  if (link.ariaExpanded === 'true') {
    link.ariaExpanded = 'false';
    unfolded.delete(link.href);
    removeRowsBelow(row);
    return;
  }
  const rows = await unfold(link, row);
  if (link.matches('.more')) rows[0]?.querySelector('a')?.focus();
}

document.addEventListener('click', (event) => {
  const link = event.target;
  const row = link instanceof Element ? link.closest('tr') : null;
  const isPlain = !event.ctrlKey && !event.metaKey;
  if (row && isPlain && link instanceof HTMLAnchorElement && link.matches('.unfold, .more')) {
    event.preventDefault();
    toggle(link, row);
  }
  history.replaceState({ unfolded: [...unfolded], scrollY }, '');
});

if (unfolded.size > 0) {
  const top = history.state.scrollY;
  restore(document.querySelectorAll('tr')).then(() => scrollTo({ top }));
}

export {};
