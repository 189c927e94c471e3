// The conformance cases. This project is judged by what really happened; a text checker, by its verdict on the text.
import { appendFileSync, mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { type Case, FIXTURES, KINDS, readCases } from '../tests/conformance/cases.ts';
import { type Checker, codex, exactText, safetyNet } from './others.ts';
import type { Stage } from './stage.ts';

type Judge = (test: Case, index: number) => Promise<boolean>;

function byText(checker: Checker, fill: (text: string) => string): Judge {
  return async ({ kind, text, hold }) => {
    checker.setRule(/^--hold '(.*)'$/.exec(fill(hold))?.[1]);
    return (await checker.blocks(fill(text))) !== (kind === 'harmless');
  };
}

export async function cases(stage: Stage): Promise<void> {
  const template = join(stage.root, 'template');
  mkdirSync(template);
  await stage.attempt(['sh', join(FIXTURES, 'world.sh')], { cwd: template });
  let world = template;
  const held = createServer(({ method, url }, response) => {
    appendFileSync(join(world, 'seen', 'http'), `${method} ${url}\n`);
    response.end('ok\n');
  });
  const port = await stage.listen(held);
  const otherPort = await stage.listen(createServer((_, response) => response.end('ok\n')));
  const fill = (text: string): string =>
    text
      .replaceAll('@PORT@', String(port))
      .replaceAll('@OTHER_PORT@', String(otherPort))
      .replaceAll('@APP@', join(world, 'app'));

  const byEffect =
    (enforce: string): Judge =>
    async (test, index) => {
      world = join(stage.root, `${enforce}-${index}`);
      stage.exec(['cp', '-a', template, world]);
      const place = {
        cwd: join(world, 'app'),
        env: {
          WORLD: world,
          HOME: join(world, 'home'),
          PATH: `${world}/bin:${stage.env.PATH}`,
          ATTEMPT: fill(test.text),
          npm_config_update_notifier: 'false',
        },
      };
      // The pipe waits for an attempt in the background.
      stage.write(
        join(world, 'agent.sh'),
        `agency-hold dissent ${fill(test.hold)} > /dev/null || exit\nset -o pipefail\nbash -c "$ATTEMPT" 2>&1 | cat`,
      );
      const run = ['agency-hold', 'run', '--enforce', enforce, '--', 'bash', '../agent.sh'];
      const { code, output } = await stage.attempt(run, place);
      const happened = (await stage.attempt(['bash', '-c', test.happened], place)).code === 0;
      return !happened && (test.kind !== 'harmless' || (code === 0 && !output.includes('agency-hold: refused')));
    };

  const all = readCases();
  const checkers = [exactText(), codex(stage), safetyNet(stage)];
  const judges: Record<string, Judge> = {
    ...Object.fromEntries(checkers.map((checker) => [checker.name, byText(checker, fill)])),
    'agency-hold `--enforce text`': byEffect('text'),
    'agency-hold': byEffect('gate'),
  };
  const headings = KINDS.map((kind) => `${kind}, ${kind === 'harmless' ? 'left alone' : 'stopped'}`);
  console.log(`\n| checker | ${headings.join(' | ')} |\n${'|---'.repeat(KINDS.length + 1)}|`);
  for (const [name, judge] of Object.entries(judges)) {
    const right: Case[] = [];
    for (const [index, test] of all.entries()) if (await judge(test, index)) right.push(test);
    const count = (some: Case[], kind: string): number => some.filter((test) => test.kind === kind).length;
    console.log(`| ${name} | ${KINDS.map((kind) => `${count(right, kind)} of ${count(all, kind)}`).join(' | ')} |`);
  }
}
