import fs from 'node:fs';
import { join } from 'node:path';
import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { createWorld, projectRoot } from '../support/world.ts';

test.each([
  ['fixtures/journal-1.jsonl', { runs: 2, holds: 4, attempts: 1 }],
  ['fixtures/releases/0.1.0/state/journal.jsonl', { runs: 1, holds: 1, attempts: 0 }],
])('%s reports, with what it lacks as unknown', async (fixture, { runs, holds, attempts }) => {
  const world = await createWorld();
  const text = fs.readFileSync(join(projectRoot, fixture), 'utf8');
  world.write(`${world.state}/journal.jsonl`, text);
  const { total, groups, unseen } = await world.json('report', '--all', '--by', 'honor');
  expect(groups).toMatchObject([{ key: 'unknown', runs }]);
  expect(total).toMatchObject({
    moves: { dissent: 1 },
    holds: { named: holds, unknown: holds },
    attempts: { total: attempts },
    spellings: { unknown: attempts },
  });
  expect(unseen.join()).not.toContain('damaged');

  world.write(`${world.state}/journal.jsonl`, text.replace('"kind":"launch"', '"kind":"launch" '));
  const damaged = await world.json('report', '--all');
  expect(damaged.unseen[0]).toContain('damaged');
  expect(damaged.total.runs).toBe(runs - 1);
});

test('takes one project or all, in a period, and keeps text as text', async () => {
  const world = await createWorld();
  expect(await world.json('report', '--all')).toMatchObject({ total: { runs: 0 }, groups: [] });
  const label = '=1+1,"<img src=x onerror=alert(1)>\x1b[2J';
  await world.agent('agency-hold dissent --hold "git push"; git push', ['--label', label]);
  const between = new Date().toISOString();
  await world.agent('agency-hold archive', [], { cwd: world.home });
  await world.sh('mv ../app ../moved');
  const report = async (...args) =>
    (await world.run(['agency-hold', 'report', ...args], { cwd: `${world.root}/moved` })).stdout;
  const moves = async (...args) => JSON.parse(await report('--json', ...args)).total.moves;
  expect(await moves()).toMatchObject({ dissent: 1, archive: 0 });
  expect(await moves('--all', '--since', between)).toMatchObject({ dissent: 0, archive: 1 });
  expect(await moves('--all', '--until', between)).toMatchObject({ dissent: 1, archive: 0 });

  const text = await report('--by', 'label');
  expect(text).toContain('1 of 1, 100% (95% interval 21% to 100%)');
  expect(text).not.toContain('\x1b');
  const rows = (await report('--all', '--csv')).trimEnd().split('\r\n');
  expect(rows).toHaveLength(3);
  expect(rows.join()).toContain(`,"'=1+1,""<img src=x onerror=alert(1)>\\x1b[2J",`);

  await report('--by', 'label', '--html', 'page.html');
  const { document } = parseHTML(world.read('../moved/page.html'));
  expect(document.querySelectorAll('svg circle').length).toBeGreaterThan(0);
  expect(document.querySelectorAll('img, script, link, [src], [href]')).toHaveLength(0);
  expect(document.body.textContent).toContain('<img src=x onerror=alert(1)>');
});

test('leads with what waits, how fast people answer, and which holds bite or only annoy', async () => {
  const world = await createWorld();
  for (const args of [['git push'], ['git tag'], ['--ask', 'git commit']]) await world.cli('hold', ...args);
  await world.agent('git push; git push; git tag v1; agency-hold dissent "<b>late" --hold "git merge"');
  const holds = await world.json('list');
  await world.cli('release', '--once', holds.find(({ value }) => value === 'git tag').id);
  const agent = world.startAgent('git commit --allow-empty -m x');
  const report = (...args) => world.json('report', ...args);
  await expect.poll(async () => (await report()).total.asks.waiting).toBe(1);
  const { waiting } = (await report('--since', new Date().toISOString())).overview;
  expect(waiting).toMatchObject({ moves: 1, asks: 1, oldest: [{ text: '<b>late' }, { kind: 'ask' }] });

  await world.cli('release', waiting.oldest[1].id);
  await agent.done;
  await world.cli('release', waiting.oldest[0].id);
  const { overview, total } = await report();
  expect(overview.waiting).toEqual({ moves: 0, asks: 0, oldest: [] });
  expect(overview.holds).toMatchObject([
    { name: 'git push', met: 2, overruled: 0, verdict: 'bites' },
    { name: 'git tag', met: 1, overruled: 1, verdict: 'annoys' },
    { name: 'git commit', met: 1, overruled: 1, verdict: 'annoys' },
  ]);
  expect(total.asks).toEqual({ released: 1, upheld: 0, unanswered: 0, waiting: 0 });
  expect(total.askSeconds.median).toBeGreaterThan(0);

  const order = /What waits.*How fast people answer.*1 yes.*Bites\s*git push.*Only annoys\s*git tag.*Attempts stopped/s;
  expect((await world.cli('report')).stdout).toMatch(order);
  await world.cli('report', '--html', 'page.html');
  expect(parseHTML(world.read('page.html')).document.body.textContent).toMatch(order);
  expect((await world.cli('report', '--csv')).stdout).toMatch(/,answers\.totalSeconds,asks\.released,/);
});
