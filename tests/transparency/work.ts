// Real work. Each prints its results, and `proof` shows that it did the work at all.
const DIGEST =
  'digest() { find "$@" -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum; find "$@" -printf "%p %y %m %n %l\\n" | sort | sha256sum; }';
const TREE =
  'for d in {1..20}; do mkdir -p tree/$d; for f in {1..20}; do seq $((d * f)) >"tree/$d/file $f"; done; done';

export const PREAMBLE = `set -eo pipefail; ${DIGEST}`;

export const WORK = [
  {
    name: 'npm ci',
    proof: 'built 8',
    script: `
export npm_config_cache=$PWD/cache npm_config_offline=true npm_config_audit=false npm_config_update_notifier=false
${TREE}
mkdir user
for i in {1..8}; do
  mkdir package; cp -r tree/$i package/lib
  printf '#!/usr/bin/env node\\nconsole.log("built %s")\\n' $i >package/cli.js
  echo '{"name": "p'$i'", "version": "1.0.0", "bin": "cli.js"}' >package/package.json
  tar czf user/p$i.tgz package; rm -r package
done
cd user
echo '{"name": "user", "scripts": {"build": "p1 && p8"}}' >package.json
npm install --silent --package-lock-only ./p*.tgz
npm ci --silent
npm run --silent build
digest node_modules/{.bin,p*}`,
  },
  {
    name: 'git clone and gc',
    proof: 'packs: 1',
    script: `
export GIT_{AUTHOR,COMMITTER}_DATE='2020-01-01T00:00Z' GIT_{AUTHOR,COMMITTER}_NAME=dev EMAIL=dev@example.invalid
${TREE}
git -C tree init -qb main
for d in {1..20}; do git -C tree add $d; git -C tree commit -qm $d; done
git clone -q tree linked
git clone -q "file://$PWD/tree" copy
cd copy
git checkout -qb side HEAD~5; echo x >x; git add x; git commit -qm x; git rebase -q main
git gc -q --aggressive --prune=now
git fsck --strict
git count-objects -v | grep -v size
git rev-parse HEAD
digest [0-9]*`,
  },
  {
    name: 'a parallel make',
    proof: 'sum 820',
    script: `
for i in {1..40}; do echo "int f$i(void) { return $i; }" >f$i.c; done
{ echo '#include <stdio.h>'; printf 'int f%s(void);\\n' {1..40}; echo "int main() { printf(\\"sum %d\\\\n\\", $(printf 'f%s() + ' {1..40}) 0); }"; } >main.c
printf 'all:\\n\\t$(MAKE) sum\\nsum: main.o lib.a\\n\\t$(CC) -o $@ $^\\nlib.a: $(patsubst %%.c,%%.o,$(sort $(wildcard f*.c)))\\n\\tar rcD $@ $^\\n' >Makefile
make -sj8
./sum
make -q sum
digest .`,
  },
  {
    name: 'a Go build',
    proof: 'served 200',
    script: `
export GOCACHE=$PWD/cache GOPATH=$PWD/path GOFLAGS='-trimpath -buildvcs=false' GOTOOLCHAIN=local GOPROXY=off CGO_ENABLED=0
echo 'module example' >go.mod
cat >main.go <<'END'
package main
import ("fmt"; "net"; "os"; "os/exec"; "sync")
func must(err error) { if err != nil { panic(err) } }
func main() {
  server, err := net.Listen("tcp", "127.0.0.1:0"); must(err)
  go func() { for { c, _ := server.Accept(); c.Close() } }()
  var all sync.WaitGroup
  for i := 0; i < 200; i++ {
    all.Add(1)
    go func(name string) {
      defer all.Done()
      must(os.WriteFile(name, nil, 0600)); must(exec.Command("mv", name, name+".x").Run()); must(os.Remove(name + ".x"))
      c, err := net.Dial("tcp", server.Addr().String()); must(err); c.Close()
    }(fmt.Sprint(i))
  }
  all.Wait()
  fmt.Println("served 200")
}
END
go build -o example .
./example
digest example`,
  },
  {
    name: 'pytest',
    proof: '61 passed',
    script: `
cat >test_it.py <<'END'
import multiprocessing, os, shutil, signal, subprocess, pytest
@pytest.mark.parametrize("n", range(30))
def test_files(tmp_path, n):
    (tmp_path / "a").mkdir(); (tmp_path / "a/f").write_text(str(n)); os.symlink("f", tmp_path / "a/l")
    shutil.copytree(tmp_path / "a", tmp_path / "b", symlinks=True); shutil.rmtree(tmp_path / "a")
    assert (tmp_path / "b/l").read_text() == str(n)
@pytest.mark.parametrize("n", range(30))
def test_signals(n):
    child = subprocess.Popen(["sleep", "60"], start_new_session=True)
    os.killpg(child.pid, signal.SIGTERM)
    assert child.wait() == -signal.SIGTERM
def test_pool():
    with multiprocessing.Pool(4) as pool: assert pool.map(abs, range(-99, 0)) == list(range(99, 0, -1))
def test_failure():
    open("/missing/file", "w")
END
{ /usr/bin/python3 -m pytest -q --basetemp=temp || echo "exit $?"; } | sed 's/ in [0-9.]*s.*//'`,
  },
  {
    name: 'tar',
    proof: 'the same',
    script: `
${TREE}
ln 'tree/1/file 1' tree/hard; ln -s 1 tree/soft; ln -s /missing tree/dangling; mkfifo tree/fifo; truncate -s 9M tree/sparse
chmod 500 tree/2; chmod 2755 tree/3; find tree -exec touch -hd 2020-01-01 {} +
tar --sort=name -czSf tree.tgz tree
mkdir out; tar -xpf tree.tgz -C out; tar -df tree.tgz -C out && echo the same
digest out tree.tgz
chmod -R u+w .`,
  },
  {
    name: 'sqlite',
    proof: '400|20200',
    script: `
for mode in delete wal; do
  sqlite3 $mode.db "pragma journal_mode=$mode; create table t(n)"
  for writer in {1..4}; do
    printf 'insert into t values(%s);\\n' {1..100} | sqlite3 -cmd '.timeout 300000' -cmd 'pragma synchronous=off' $mode.db &
  done
  wait
  sqlite3 $mode.db 'vacuum; pragma integrity_check; select count(*), sum(n) from t'
done
ls`,
  },
  {
    name: 'gdb',
    proof: 'exited with code 07',
    script: `
echo '#include <stdio.h>
#include <signal.h>
int twice(int n) { return 2 * n; }
int main() { fclose(fopen("made", "w")); twice(21); raise(SIGUSR1); return 7; }' >main.c
cc -g -o main main.c
gdb -q -nx -batch -ex 'break twice' -ex 'catch syscall tgkill' -ex run -ex bt -ex finish -ex 'print twice(4)' -ex continue \\
  -ex 'delete' -ex continue -ex 'signal 0' ./main 2>&1 | sed -E 's/(process|LWP) [0-9]+/\\1/; s/(tid|threadid)=[^,]*//g'
ls`,
  },
];
