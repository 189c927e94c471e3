import { distFile } from '../../platform/paths.ts';
import { type Adapter, EVERYTHING } from '../adapter.ts';
import { optionsNamed, readArguments } from '../arguments.ts';
import { SERVER_NAME } from '../common/tool-calls.ts';

const OWN_TOOLS = `${SERVER_NAME}_*`;

export const pi: Adapter = ({ args }) => {
  const read = readArguments('pi', args);
  const adapted = [...args];
  // A list of only +name and -name edits the defaults, which have our tools already.
  for (const { value, end } of optionsNamed(read, '--tools', '-t')) {
    if (value?.split(',').some((name) => !/^\s*[+-]/.test(name))) adapted[end - 1] += `,${OWN_TOOLS}`;
  }
  const noTools = optionsNamed(read, '--no-tools', '-nt').length > 0;
  return {
    args: ['--extension', distFile('pi.js'), ...adapted],
    env: {},
    enforced: noTools ? EVERYTHING.slice(1) : EVERYTHING,
    warnings: noTools ? ['--no-tools also turns off the moves; use --no-builtin-tools to keep them'] : [],
  };
};
