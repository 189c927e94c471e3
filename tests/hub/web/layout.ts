/**
 * Runs in the page, and says which controls a person could not see or hit. Folded parts are opened for it.
 * A link within a sentence may be as low as its line.
 */
export function faultsOfLayout() {
  const leastHeight = innerWidth < 600 ? 44 : 24;
  const root = document.querySelector('dialog[open]') ?? document.body;
  const folded = [...root.querySelectorAll('details:not([open])')];
  for (const each of folded) each.open = true;
  const faults = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push('the page scrolls sideways');
  if (root.matches('dialog') && root.scrollWidth > root.clientWidth) faults.push('the dialog scrolls sideways');

  for (const control of root.querySelectorAll('a[href], button, input, select, textarea, summary')) {
    const name = control.ariaLabel ?? control.labels?.[0]?.textContent ?? control.textContent;
    const report = (fault) => faults.push(`${name.slice(0, 40)}: ${fault}`);
    if (control.matches('[hidden], .skip')) continue;
    if (!control.checkVisibility({ visibilityProperty: true, opacityProperty: true })) {
      // A screen has one of these two parts at each width, and they do the same.
      if (!control.closest('.on-phone, .on-desk')) report('hidden');
      continue;
    }
    // A tap on the label around a box ticks the box.
    const target = control.closest('label') ?? control;
    scrollBy(0, target.getBoundingClientRect().top - innerHeight / 3);
    if (root.matches('dialog')) target.scrollIntoView({ block: 'center' });
    const { left, right, top, bottom, height } = target.getClientRects()[0];
    const isInSentence =
      getComputedStyle(target).display === 'inline' &&
      target.parentElement.textContent.trim() !== target.textContent.trim();
    if (height < leastHeight - 0.1 && !isInSentence) report(`${Math.round(height)} px tall`);
    if (control.matches('a, button') && control.scrollWidth > control.clientWidth + 1) report('its text does not fit');

    // The points are inside a rounded corner, and above the bar of tabs in a control as tall as the window.
    const [inset, lowest] = [Math.min(6, height / 3), Math.min(bottom, top + innerHeight / 2)];
    const isCovered = [left + inset, (left + right) / 2, right - inset].some((x) =>
      [top + inset, lowest - inset].some((y) => x < innerWidth && !target.contains(document.elementFromPoint(x, y))),
    );
    if (isCovered) report('clipped or overlapped');
  }
  for (const each of folded) each.open = false;
  scrollTo(0, 0);
  return faults;
}
