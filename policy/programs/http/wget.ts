import type { Word } from '../../../parser/types.ts';
import { defineGrammar, type Finish } from '../../grammar/engine.ts';
import { fileInput } from '../../grammar/inputs.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { isOn, optionValue, optionValues } from '../../grammar/options.ts';
import { known, textOf, unknown, written } from '../../grammar/words.ts';
import { readRequests, withoutUrl } from './request.ts';

const WITH_VALUE = `execute|-e output-file|-o append-output|-a report-speed input-file|-i base|-B config rejected-log tries|-t
  retry-on-http-error output-document|-O start-pos progress timeout|-T dns-timeout connect-timeout read-timeout wait|-w
  waitretry quota|-Q bind-address limit-rate restrict-file-names prefer-family user password use-askpass local-encoding
  remote-encoding directory-prefix|-P cut-dirs http-user http-password default-page header compression proxy-user
  proxy-password referer user-agent|-U load-cookies save-cookies post-data post-file method body-data body-file max-redirect
  secure-protocol certificate certificate-type private-key private-key-type ca-certificate ca-directory crl-file pinnedpubkey
  ciphers ftp-user ftp-password warc-file level|-l backups accept|-A reject|-R accept-regex reject-regex domains|-D
  exclude-domains include-directories|-I exclude-directories|-X`;

function methodOf({ options }: CommandLine): Word | undefined {
  const commands = optionValues(options, '--execute').map(written).join('\n');
  const set = /^ *method *= *(\w+)/im.exec(commands)?.[1];
  const posts = optionValue(options, '--post-data', '--post-file') || /^ *post[-_]?(?:data|file) *=/im.test(commands);
  const implied = set ?? (posts ? 'POST' : isOn(options, '--spider') ? 'HEAD' : undefined);
  return optionValue(options, '--method') ?? (implied === undefined ? undefined : known(implied));
}

const finish: Finish = (line, action) => {
  const listed = optionValues(line.options, '--input-file').flatMap((file): Word[] => {
    const { text } = fileInput(line, file);
    return text === undefined ? [unknown(`the file ${written(file)}`)] : (text.match(/\S+/g) ?? []).map(known);
  });
  const method = methodOf(line);
  const headers = optionValues(line.options, '--header');
  const body = optionValue(line.options, '--post-data', '--body-data');
  const requests = [...line.options.operands, ...listed].map((url) => ({ url, method, headers, body }));
  if (requests.length === 0) return withoutUrl(line, action, method);
  const saved = optionValue(line.options, '--output-document');
  return readRequests(line, action, requests, saved && textOf(saved) !== '-' ? [saved] : []);
};

export const wget = defineGrammar({
  name: 'wget',
  family: 'http',
  syntax: { abbreviations: true, negation: true },
  options: `--help|-h --version|-V --spider -n= ${WITH_VALUE.replace(/\S+/g, '--$&=')}`,
  finish,
  examples: [
    {
      hold: 'wget --post-data=go=1 https://example.com/deploy',
      matches: [
        'wget -qO- --method POST example.com/deploy',
        'wget -nv -e post_data=a example.com/deploy',
        'curl -d a example.com/deploy',
      ],
      differs: [
        'wget example.com/deploy',
        'wget --spider example.com/deploy',
        'wget --post-d a --referer example.com/deploy example.com',
      ],
      unknownWord: ['wget --post-file body -i missing.txt'],
    },
  ],
});
