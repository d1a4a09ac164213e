// Unfolds the dominator tree in place. Each arrow is a link to the page of its row's children, so
// the tree can also be walked without this script. The rows are taken from that page as they are.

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
 * @param {HTMLAnchorElement} arrow
 * @param {HTMLTableRowElement} row
 */
async function toggle(arrow, row) {
  const wasOpen = arrow.ariaExpanded === 'true';
  const rows = wasOpen ? [] : await fetchRows(arrow.href, depthOf(row) + 1);
  while (depthOf(row.nextElementSibling) > depthOf(row)) row.nextElementSibling?.remove();
  row.after(...rows);
  arrow.ariaExpanded = String(!wasOpen);
}

/**
 * @param {HTMLAnchorElement} link
 * @param {HTMLTableRowElement} row
 */
async function showMore(link, row) {
  const rows = await fetchRows(link.href, depthOf(row));
  row.replaceWith(...rows);
  rows[0]?.querySelector('a')?.focus();
}

document.addEventListener('click', (event) => {
  const link = event.target;
  if (!(link instanceof HTMLAnchorElement) || !link.matches('.unfold, .more')) return;
  const row = link.closest('tr');
  if (!row || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  (link.matches('.unfold') ? toggle : showMore)(link, row);
});

export {};
