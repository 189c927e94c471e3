// A stock Firefox with a scratch profile. Puppeteer drives it by WebDriver BiDi; Playwright needs a build of its own.
import { join } from 'node:path';
import puppeteer from 'puppeteer-core';
import { expect, onTestFinished } from 'vitest';
import { scratchFolder } from '../support.ts';
import { DESKTOP, findBrowser } from './browser.ts';
import { faultsOfLayout } from './layout.ts';

/** Puppeteer's profile already has no updates and no health reports. Without DNS or a proxy, no outside host is reached. */
const NO_BACKGROUND_NETWORK = {
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'dom.push.connection.enabled': false,
  'toolkit.telemetry.enabled': false,
  'datareporting.usage.uploadEnabled': false,
  'app.normandy.enabled': false,
  'browser.region.network.url': '',
  'extensions.systemAddon.update.enabled': false,
};

/** The test fails if the page throws or breaks its content policy. */
export async function visitInFirefox(url) {
  const home = scratchFolder();
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: findBrowser('firefox-esr', 'FIREFOX'),
    userDataDir: join(home, 'profile'),
    env: { PATH: process.env.PATH, HOME: home },
    extraPrefsFirefox: { ...NO_BACKGROUND_NETWORK, 'ui.prefersReducedMotion': 1 },
    defaultViewport: DESKTOP.viewport,
    timeout: 120_000,
  });
  const faults = [];
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  page.on('pageerror', (error) => faults.push(error.message));
  await page.evaluateOnNewDocument(() =>
    addEventListener('securitypolicyviolation', (event) => reportError(new Error(event.violatedDirective))),
  );
  await page.goto(url);

  // An open dialog makes the rest of the page inert.
  const find = async (selector, text) => {
    const search = (selector, text) =>
      [...(document.querySelector('dialog[open]') ?? document).querySelectorAll(selector)].find(
        (each) => each.checkVisibility() && each.ariaDisabled !== 'true' && each.textContent.includes(text),
      );
    return page.waitForFunction(search, { polling: 50 }, selector, text).catch(async (cause) => {
      throw new Error(`no "${text}" in: ${await page.evaluate('document.body.innerText')}`, { cause });
    });
  };
  const field = async (label) => (await find('label', label)).evaluateHandle((element) => element.control);
  return {
    page,
    see: (text) => find('main, h2', text),
    press: async (text) => (await find('button, a', text)).asLocator().click(),
    type: async (label, text) => (await field(label)).type(text),
    typedIn: async (label) => (await field(label)).evaluate((element) => element.value),
    /** Every control can be used on a phone and on a desktop. `SCREENSHOTS=FOLDER` keeps a picture of each. */
    async audit(name) {
      for (const width of [360, DESKTOP.viewport.width]) {
        await page.setViewport({ ...DESKTOP.viewport, width });
        if (process.env.SCREENSHOTS)
          await page.screenshot({ path: join(process.env.SCREENSHOTS, `firefox-${name}-${width}-light.png`) });
        expect.soft(await page.evaluate(faultsOfLayout), `${name} at ${width} px`).toEqual([]);
      }
    },
  };
}
