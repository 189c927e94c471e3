// Python's requests loads a file of roots itself, and the only variable that it reads overrides a session's `verify`.
// So Python gets a start-up module, which adds a root of the instance wherever the roots that it stands for are loaded.
import { chmodSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Store } from './authority.ts';

/** Every Python from 2.7 on must be able to run this. It follows a line that defines `ROOTS`. */
const MODULE = `
import sys

def roots_in(path):
    with open(path, 'rb') as file:
        blocks = file.read().split(b'-----BEGIN CERTIFICATE-----')[1:]
    return set(b''.join(block.split(b'-', 1)[0].split()) for block in blocks)

def extend(ssl):
    load = ssl.SSLContext.load_verify_locations

    def load_verify_locations(self, cafile=None, capath=None, cadata=None):
        load(self, cafile, capath, cadata)
        if cafile is None:
            return
        import os
        # A pipe cannot be read a second time.
        loaded = roots_in(cafile) if os.path.isfile(cafile) else set()
        is_mozillas = os.fsdecode(cafile).endswith('/certifi/cacert.pem') and len(loaded) > 50
        for store, root in ROOTS:
            try:
                is_loaded = os.path.isfile(store) and roots_in(store) <= loaded if store else is_mozillas
            except OSError:
                continue
            if is_loaded:
                load(self, None, None, root)

    ssl.SSLContext.load_verify_locations = load_verify_locations

class ExtendsSsl(object):
    def find_spec(self, name, path=None, target=None):
        if name != 'ssl':
            return None
        from importlib.machinery import PathFinder, SourceFileLoader
        spec = PathFinder.find_spec(name)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        run = spec.loader.exec_module
        spec.loader.exec_module = lambda module: (run(module), extend(module))[0]
        return spec

if sys.version_info >= (3, 4):
    if 'ssl' in sys.modules:
        extend(sys.modules['ssl'])
    else:
        sys.meta_path.insert(0, ExtendsSsl())

# Python gets its own path back, and runs the module that this one hid. It expects an ImportError if there is none.
sys.path[:] = [folder for folder in sys.path if folder != __file__.rpartition('/')[0]]
kept_alive = sys.modules.pop(__name__)
import sitecustomize
`;

/**
 * Writes the module, and returns its new folder for PYTHONPATH. That is not in the state folder, where the gate would
 * refuse Python its cache. Node's built-in roots are Mozilla's, as certifi's are, and are given with no file.
 */
export function writePythonModule(roots: { store: Store; certificate: string }[]): string {
  const pairs = roots.flatMap(({ store, certificate }) =>
    'folders' in store ? [] : [['file' in store ? store.file : '', certificate]],
  );
  const folder = mkdtempSync(join(tmpdir(), 'agency-hold-python-'));
  const file = join(folder, 'sitecustomize.py');
  writeFileSync(file, `# coding: utf-8\nROOTS = ${JSON.stringify(pairs)}${MODULE}`);
  chmodSync(file, 0o644);
  chmodSync(folder, 0o755);
  return folder;
}
