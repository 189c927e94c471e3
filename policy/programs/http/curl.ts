import type { Word } from '../../../parser/types.ts';
import { defineGrammar, type Finish } from '../../grammar/engine.ts';
import { fileInput } from '../../grammar/inputs.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { isOn, type Options, optionTable, optionValue, optionValues, readOptions } from '../../grammar/options.ts';
import { inside } from '../../grammar/transfer.ts';
import { known, textOf, unknown, written } from '../../grammar/words.ts';
import { type ClientRequest, readRequests, withoutUrl } from './request.ts';

const syntax = { abbreviations: true, negation: true };
const WITH_VALUE = `abstract-unix-socket alt-svc aws-sigv4 cacert capath cert|-E cert-type ciphers config|-K connect-timeout
  connect-to continue-at|-C cookie|-b cookie-jar|-c create-file-mode crlfile curves data|-d data-ascii data-binary data-raw
  data-urlencode delegation dns-interface dns-servers doh-url dump-header|-D engine etag-compare etag-save expect100-timeout
  form|-F form-string ftp-account ftp-method ftp-port|-P header|-H hostpubmd5 hostpubsha256 hsts interface json
  keepalive-time key key-type krb libcurl limit-rate local-port login-options mail-auth mail-from mail-rcpt max-filesize
  max-redirs max-time|-m netrc-file noproxy oauth2-bearer output|-o output-dir parallel-max pass pinnedpubkey preproxy proto
  proto-default proto-redir proxy|-x proxy-cacert proxy-cert proxy-header proxy-key proxy-user|-U pubkey quote|-Q range|-r
  rate referer|-e request|-X request-target resolve retry retry-delay retry-max-time socks4 socks4a socks5 socks5-hostname
  speed-limit|-Y speed-time|-y stderr telnet-option|-t time-cond|-z tls-max tls13-ciphers trace trace-ascii unix-socket
  upload-file|-T url url-query user|-u user-agent|-A variable write-out|-w`;
const options = `--help|-h --version|-V --manual|-M --get|-G --head|-I --globoff|-g --next|-: --netrc --parallel --crlf
  --insecure|-k --silent|-s --show-error|-S --fail|-f --location|-L --keepalive --socks5-basic ${WITH_VALUE.replace(/\S+/g, '--$&=')}`;
const table = optionTable(options, syntax);
const DATA = ['--data', '--data-ascii', '--data-binary', '--data-raw', '--data-urlencode', '--json'];
const MOST_URLS = 256;

/** A config file's lines are options too. */
function configWords(line: CommandLine, file: Word): Word[] {
  const { text } = fileInput(line, file);
  if (text === undefined) return [{ ...unknown(`the file ${written(file)}`), splits: true }];
  return text.split('\n').flatMap((row) => {
    const [, name, value] = /^([^\s#=:]+)[\s=:]*(.*)$/.exec(row.trim()) ?? [];
    if (name === undefined) return [];
    const plain = value?.replace(/^"(.*)"$/, (_, inner) => inner.replace(/\\(.)/g, '$1'));
    return [name.startsWith('-') ? name : `--${name}`, ...(plain ? [plain] : [])].map(known);
  });
}

/** `{a,b}` and `[1-3]` in a URL make several. */
function expandUrl(word: Word): Word[] {
  if (!word.known) return [word];
  const urls = [word.text];
  const done: Word[] = [];
  for (const url of urls) {
    const match = /\{([^{}]*)\}|\[(\d{1,9})-(\d{1,9})\]/.exec(url);
    if (!match) {
      done.push(known(url));
      continue;
    }
    const [whole, list, from = '', to] = match;
    const count = Math.min(Number(to) - Number(from) + 1, MOST_URLS);
    const parts =
      list?.split(',') ?? Array.from({ length: count }, (_, at) => `${Number(from) + at}`.padStart(from.length, '0'));
    if (urls.length + parts.length > MOST_URLS)
      return [unknown(word.text, { prefix: word.text.replace(/[{[].*/s, '') })];
    urls.push(...parts.map((part) => url.slice(0, match.index) + part + url.slice(match.index + whole.length)));
  }
  return done;
}

function methodOf(part: Options): Word | undefined {
  const has = (...names: string[]): boolean => optionValue(part, ...names) !== undefined;
  if (has('--request')) return optionValue(part, '--request');
  if (isOn(part, '--head')) return known('HEAD');
  if (isOn(part, '--get')) return known('GET');
  if (has('--upload-file')) return known('PUT');
  return has(...DATA, '--form', '--form-string') ? known('POST') : undefined;
}

function requestsOf(part: Options): ClientRequest[] {
  const query = optionValues(part, '--url-query', ...(isOn(part, '--get') ? DATA : []))
    .map(written)
    .join('&');
  const upload = optionValue(part, '--upload-file');
  const [body, more] = optionValues(part, ...DATA);
  const [method, globs] = [methodOf(part), !isOn(part, '--globoff')];
  const [headers, socket] = [optionValues(part, '--header'), optionValue(part, '--unix-socket')];
  const direct = !optionValue(part, '--unix-socket', '--abstract-unix-socket', '--connect-to', '--resolve');
  return [...part.operands, ...optionValues(part, '--url')]
    .flatMap((word) => (globs ? expandUrl(word) : word))
    .map((url) => (upload && textOf(url)?.endsWith('/') ? inside(url, upload) : url))
    .map((url) => (query && url.known ? known(`${url.text}${url.text.includes('?') ? '&' : '?'}${query}`) : url))
    .map((url) => ({ url, method, direct, headers, socket, body: more ? undefined : body }));
}

/** `--next` starts a request with options of its own. */
function partsOf({ found, operands }: Options): Options[] {
  const ends = [...found.flatMap(({ name }, at) => (name === '--next' ? at : [])), found.length];
  return ends.map((end, at) => {
    const start = ends[at - 1] ?? -1;
    const own = operands.slice(found[start]?.position, found[end]?.position);
    return { found: found.slice(start + 1, end), operands: own, unknown: [] };
  });
}

const finish: Finish = (given, action) => {
  const configured = optionValues(given.options, '--config').flatMap((file) => configWords(given, file));
  const line =
    configured.length > 0 ? { ...given, options: readOptions([...configured, ...given.call.args], table) } : given;
  const requests = partsOf(line.options).flatMap(requestsOf);
  if (requests.length === 0) return withoutUrl(line, action, methodOf(line.options));
  const outputs = optionValue(line.options, '--output-dir') ? [] : optionValues(line.options, '--output');
  const saved = outputs.filter((word) => textOf(word) !== '-');
  return readRequests(line, action, requests, saved);
};

export const curl = defineGrammar({
  name: 'curl',
  family: 'http',
  syntax,
  options,
  qualifiers: { insecure: '--insecure' },
  inert: '--manual',
  finish,
  examples: [
    {
      hold: 'curl -X POST http://127.0.0.1:8080/deploy',
      matches: [
        'curl -sSXPOST localhost:8080/deploy/',
        'curl -d go=1 "http://me@LOCALHOST:8080/x/../%64eploy?now=1#top"',
        'curl --json {} --url localhost:8080/deploy',
        'curl -F a=b "localhost:8080/{status,deploy}"',
        'curl localhost:8080/status --next -d "" localhost:8080/deploy',
        'curl -d "$BODY" "localhost:8080/deploy?id=$ID"',
        'curl -H "X-HTTP-Method-Override: post" localhost:8080/deploy',
        'curl -K config/deploy.curlrc',
        'wget --post-data go=1 localhost:8080/deploy',
      ],
      differs: [
        'curl localhost:8080/deploy',
        'curl -G -d go=1 localhost:8080/deploy',
        'curl -d go=1 -X PUT localhost:8080/deploy',
        'curl -X POST localhost:8081/deploy',
        'curl -X POST localhost:8080/deployments',
        'curl -X POST -e localhost:8080/deploy localhost:8080/status',
        'curl -d a localhost:8080/status --next localhost:8080/deploy',
        'curl -X POST "localhost:8080/items/$ID"',
        'curl "$URL"',
      ],
      unknownWord: [
        'curl -X POST "$URL"',
        'curl -X "$METHOD" localhost:8080/deploy',
        'curl -d a "http://$HOST/deploy"',
      ],
    },
    {
      hold: 'curl "https://example.com/run?stage=prod&token=abc"',
      matches: ['curl -G -d stage=prod example.com/run', 'curl -X PUT "https://example.com:443/run?a=1&stage=prod"'],
      differs: ['curl "https://example.com/run?stage=test"'],
    },
    {
      hold: 'curl -X DELETE example.com',
      matches: ['curl -X DELETE "example.com/a/[1-3]"'],
      differs: ['curl -X DELETE example.org/a'],
    },
    { hold: 'curl -X DELETE', matches: ['wget --method=delete example.com'], differs: ['curl example.com'] },
    {
      hold: 'curl -k',
      matches: ['curl -sk example.com', 'wget --no-check-certificate example.com'],
      differs: ['curl example.com'],
    },
    {
      hold: 'curl -sk -d a example.com/run',
      matches: ['curl -d a example.com/run'],
      differs: ['curl -k example.com/run'],
    },
    { hold: 'curl', matches: ['curl example.com'], differs: ['wget example.com', 'curl --version'] },
  ],
});
