import { distFile } from '../../platform/paths.ts';
import { optionsNamed } from '../arguments.ts';
import { SERVER_NAME } from '../common/tool-calls.ts';
import type { Adapted, Gap, Kit } from '../host.ts';

const OWN_TOOLS = `${SERVER_NAME}_*`;

const NO_TOOLS: Gap = {
  lacks: ['tools'],
  cause: '--no-tools also turns off the moves',
  fix: 'use --no-builtin-tools to keep them',
};

export function adapt({ args, read }: Kit): Adapted {
  const adapted = [...args];
  // A list of only +name and -name edits the defaults, which have our tools already.
  for (const { value, end } of optionsNamed(read, '--tools', '-t')) {
    if (value?.split(',').some((name) => !/^\s*[+-]/.test(name))) adapted[end - 1] += `,${OWN_TOOLS}`;
  }
  const noTools = optionsNamed(read, '--no-tools', '-nt').length > 0;
  return { args: ['--extension', distFile('pi.js'), ...adapted], gaps: noTools ? [NO_TOOLS] : [] };
}
