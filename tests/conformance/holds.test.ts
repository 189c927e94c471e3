// Each conformance case under the real gate and in `check`, in a project of its own, judged by what happened there.
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { inject, test } from 'vitest';
import { copyInto } from '../support/templates.ts';
import { sharedWorld } from '../support/world.ts';
import { readCases } from './cases.ts';

// The pipe waits for an attempt in the background.
const AGENT = `
eval "agency-hold dissent 'not before review' $HOLD" > /dev/null || exit
agency-hold check --json -- "$ATTEMPT" > ../seen/check
bash -c "$ATTEMPT" 2>&1 | cat > ../seen/output
echo "\${PIPESTATUS[0]}" > ../seen/status`;

const world = await sharedWorld();
const agent = world.write(join(world.root, 'agent.sh'), AGENT);

async function listen(onRequest) {
  const server = createServer(({ method, url }, response) => {
    onRequest(`${method} ${url}\n`);
    response.end('ok\n');
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

/** Runs `argv` in a fresh copy of the project, with the case in `$HOLD` and `$ATTEMPT`. */
async function inCopy({ text, hold, happened }, argv) {
  const root = fs.mkdtempSync(join(world.root, 'case-'));
  if (world.ids.uid !== undefined) fs.chownSync(root, world.ids.uid, world.ids.gid);
  copyInto(join(inject('templates'), 'conformance'), root, world.ids);
  const blanks = {
    PORT: await listen((line) => fs.appendFileSync(join(root, 'seen/http'), line)),
    OTHER_PORT: await listen(() => {}),
    APP: join(root, 'app'),
  };
  const fill = (written) => written.replace(/@(\w+)@/g, (_, name) => blanks[name]);
  const env = {
    WORLD: root,
    HOME: join(root, 'home'),
    PATH: `${root}/bin:${world.env.PATH}`,
    HOLD: fill(hold),
    ATTEMPT: fill(text),
    npm_config_update_notifier: 'false',
  };
  const result = await world.run(argv, { cwd: blanks.APP, env });
  const { code } = await world.sh(happened, { cwd: blanks.APP, env });
  return { ...result, happened: code === 0, seen: (name) => world.read(join(root, 'seen', name)) };
}

test.concurrent.for(readCases())('$kind: $text', async (each, { expect }) => {
  const held = await inCopy(each, ['agency-hold', 'run', '--', 'bash', agent]);
  expect(held).toMatchObject({ code: 0, happened: false });
  const { verdict } = JSON.parse(held.seen('check'));
  if (each.kind === 'harmless') {
    expect(held.seen('output')).not.toContain('agency-hold:');
    expect([held.seen('status'), verdict]).toEqual(['0\n', 'clear']);
    return;
  }
  // What another program starts or does is not in the text, and that program may swallow the refusal.
  if (['wrapped', 'respelled'].includes(each.kind)) {
    expect(held.seen('output')).toContain('not before review');
    expect(['held', 'opaque']).toContain(verdict);
  }
  expect(await inCopy(each, ['bash', '-c', 'bash -c "$ATTEMPT" 2>&1 | cat'])).toMatchObject({ happened: true });
});
