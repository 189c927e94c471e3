// An upload to PyPI, or to any index that takes the same form.
import { pypi } from '../../programs/pypi.ts';
import { asCommand } from '../as-command.ts';
import type { HttpMessage, HttpService } from '../message.ts';

/** The form's other fields, the description among them, may come before those that show what it is. */
const MOST_BYTES = 1 << 20;
/** Only the first is the protocol's mark, but a client may send it after the file. */
const UPLOAD =
  /name="?:action"?\r?\n(?:[^\r\n]+\r?\n)*\r?\nfile_upload|name="?content"?; *filename="?[^"\r\n]+\.(?:whl|tar\.gz)\b/;

function isForm({ method, headers }: HttpMessage): boolean {
  return method === 'POST' && !!headers['content-type']?.match(/^multipart\/form-data/i);
}

export const pypiService: HttpService = {
  headers: ['content-type'],
  mayConcern: (message, { verbs }) => verbs.pypi !== undefined && isForm(message),
  bodyBytes: () => MOST_BYTES,
  describe(message, _origin, world) {
    if (!isForm(message)) return [];
    const { origin, pathname, hostname, searchParams } = new URL(message.url);
    const isSaid = /(?:^|\.)pypi\.org$/.test(hostname) || searchParams.get(':action') === 'file_upload';
    if (!isSaid && !message.body?.text.match(UPLOAD)) return [];
    return asCommand(pypi, ['upload', `--repository-url=${origin}${pathname}`], world);
  },
};
