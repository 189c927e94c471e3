// A real Chromium, shared by a file's tests. Each visit has a profile of its own.
import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { PASSPHRASE } from '../support.ts';

export const PHONE = { name: 'phone', viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
export const DESKTOP = { name: 'desktop', viewport: { width: 1280, height: 800 } };

let launched: Promise<Browser> | undefined;
afterAll(async () => (await launched)?.close());

/** The path of a browser, which the environment's `variable` may give. */
export function findBrowser(name, variable) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const path = process.env[variable] ?? onPath.find((file) => fs.existsSync(file));
  if (!path) throw new Error(`no ${name} on PATH; install it, or name another in ${variable}`);
  return path;
}

const launch = () =>
  chromium.launch({ executablePath: findBrowser('chromium', 'CHROMIUM'), args: ['--disable-gpu', '--disable-quic'] });

/** The test fails if the page throws, breaks its content policy or asks any other site for anything. */
export async function visit(url, { name: _, ...size }, session) {
  launched ??= launch();
  const { origin } = new URL(url);
  const origins = session ? [{ origin, localStorage: [{ name: 'session', value: session }] }] : [];
  const context = await (await launched).newContext({
    ...size,
    reducedMotion: 'reduce',
    storageState: { cookies: [], origins },
  });
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('request', (request) => request.url().startsWith(origin) || faults.push(request.url()));
  await page.exposeFunction('violated', (directive) => faults.push(directive));
  await page.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) => violated(event.violatedDirective)),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const press = (within, name) => button(within, name).click();
export const see = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();
export const card = (page, text) => page.getByRole('article').filter({ hasText: text });
export const openTab = (page, name) => page.getByRole('navigation').getByRole('link', { name }).click();

export async function givePassphrase(page, passphrase = PASSPHRASE) {
  await page.getByLabel('Passphrase', { exact: true }).fill(passphrase);
  await page.keyboard.press('Enter');
}

/** Gives the page a device that makes passkeys, and verifies its user without a prompt. */
export async function addAuthenticator(page, transport = 'internal') {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('WebAuthn.enable');
  const options = {
    protocol: 'ctap2',
    transport,
    hasResidentKey: true,
    hasUserVerification: true,
    isUserVerified: true,
  };
  const device = await devTools.send('WebAuthn.addVirtualAuthenticator', { options });
  return (method, params) => devTools.send(`WebAuthn.${method}`, { ...device, ...params });
}

/** axe finds nothing, light or dark, and nothing sticks out sideways. `SCREENSHOTS=FOLDER` keeps a picture of each. */
export async function audit(page, name) {
  await page.locator('.loading').waitFor({ state: 'detached' });
  if (!(await page.evaluate('Boolean(window.axe)'))) await page.evaluate(axe.source);
  const { width } = page.viewportSize();
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    if (process.env.SCREENSHOTS) {
      const path = join(process.env.SCREENSHOTS, `${name}-${width}-${colorScheme}.png`);
      await page.screenshot({ path, fullPage: !(await page.getByRole('dialog').count()) });
    }
    const options = {
      preload: false,
      resultTypes: ['violations'],
      ...(colorScheme === 'dark' && { runOnly: ['color-contrast'] }),
    };
    const violations = await page.evaluate(
      async (given) =>
        (await window.axe.run(given)).violations.map(
          ({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
        ),
      options,
    );
    expect.soft(violations, `${name}, ${colorScheme}`).toEqual([]);
  }
  expect.soft(await page.evaluate('document.documentElement.scrollWidth'), name).toBeLessThanOrEqual(width);
}
