// The options of the git commands that are read, as git 2.39 and 2.56 list them with `--help-all`.
import type { Word } from '../../../parser/types.ts';
import { type Options, type OptionTable, optionTable, readOptions } from '../../grammar/options.ts';
import { lookUp, textOf } from '../../grammar/words.ts';

export const GLOBAL_OPTIONS = optionTable(
  `-C= -c= --config-env= --git-dir= --work-tree= --namespace= --super-prefix= --attr-source= --shallow-file= --bare
  --exec-path=? --html-path --man-path --info-path --list-cmds=? --paginate|-p --no-pager|-P --no-replace-objects
  --no-lazy-fetch --no-optional-locks --no-advice --literal-pathspecs --no-literal-pathspecs --glob-pathspecs
  --noglob-pathspecs --icase-pathspecs --help|-h --version|-v`,
  { stopAtOperand: true },
);

export const OPTIONS: Record<string, string> = {
  push: `--verbose|-v --quiet|-q --repo= --all|--branches --mirror --delete|-d --tags --dry-run|-n --porcelain
    --force|-f --force-with-lease=? --force-if-includes --recurse-submodules= --thin --receive-pack|--exec=
    --set-upstream|-u --progress --prune --no-verify --follow-tags --signed=? --atomic --push-option|-o= --ipv4|-4
    --ipv6|-6 --verify`,
  'send-pack': `--verbose|-v --quiet|-q --receive-pack= --exec= --remote= --all --dry-run|-n --mirror --force|-f
    --signed=? --push-option= --progress --thin --atomic --stateless-rpc --stdin --helper-status --force-with-lease=?
    --force-if-includes`,
  reset: `--quiet|-q --no-refresh --mixed --soft --hard --merge --keep --recurse-submodules=? --patch|-p
    --intent-to-add|-N --pathspec-from-file= --pathspec-file-nul --refresh --auto-advance --unified|-U=
    --inter-hunk-context=`,
  clean: '--quiet|-q --dry-run|-n --force|-f --interactive|-i -d --exclude|-e= -x -X',
  checkout: `-b= -B= -l --guess --overlay --quiet|-q --recurse-submodules=? --progress --merge|-m --conflict=
    --detach|-d --track|-t=? --force|-f --orphan= --overwrite-ignore --ignore-other-worktrees --ours|-2 --theirs|-3
    --patch|-p --ignore-skip-worktree-bits --pathspec-from-file= --pathspec-file-nul --auto-advance --unified|-U=
    --inter-hunk-context=`,
  switch: `--create|-c= --force-create|-C= --guess --discard-changes --quiet|-q --recurse-submodules=? --progress
    --merge|-m --conflict= --detach|-d --track|-t=? --force|-f --orphan= --overwrite-ignore --ignore-other-worktrees`,
  restore: `--source|-s= --staged|-S --worktree|-W --ignore-unmerged --overlay --quiet|-q --recurse-submodules=?
    --progress --merge|-m --conflict= --ours|-2 --theirs|-3 --patch|-p --ignore-skip-worktree-bits
    --pathspec-from-file= --pathspec-file-nul --unified|-U= --inter-hunk-context=`,
  'checkout-index': `--all|-a --ignore-skip-worktree-bits --force|-f --quiet|-q --no-create|-n --index|-u -z --stdin
    --temp --prefix= --stage= --create`,
  'read-tree': `--index-output= --empty --verbose|-v -m --trivial --aggressive --reset --prefix= -u
    --exclude-per-directory= -i --dry-run|-n --no-sparse-checkout --debug-unpack --recurse-submodules=? --quiet|-q
    --super-prefix= --sparse-checkout`,
  branch: `--verbose|-v --quiet|-q --track|-t=? --set-upstream --set-upstream-to|-u= --unset-upstream --color=?
    --remotes|-r --contains=~ --no-contains=~ --with=~ --without=~ --abbrev=? --all|-a --delete|-d -D --move|-m -M
    --copy|-c -C --list|-l --show-current --create-reflog --edit-description --force|-f --merged=~ --no-merged=~
    --column=? --sort= --points-at= --ignore-case|-i --recurse-submodules --format= --omit-empty --delete-merged=
    --dry-run --forked=`,
  tag: `--list|-l -n=? --delete|-d --verify|-v --annotate|-a --message|-m= --file|-F= --edit|-e --sign|-s --cleanup=
    --local-user|-u= --force|-f --create-reflog --column=? --contains=~ --no-contains=~ --with=~ --without=~
    --merged=~ --no-merged=~ --sort= --points-at= --format= --color=? --ignore-case|-i --trailer= --omit-empty`,
  'update-ref': '-m= -d --no-deref -z --stdin --create-reflog --deref --batch-updates|-0',
  commit: `--quiet|-q --verbose|-v --file|-F= --author= --date= --message|-m= --reedit-message|-c= --reuse-message|-C=
    --fixup= --squash= --reset-author --trailer= --signoff|-s --template|-t= --edit|-e --cleanup= --status
    --gpg-sign|-S=? --all|-a --include|-i --interactive --patch|-p --only|-o --no-verify|-n --dry-run --short --branch
    --ahead-behind --porcelain --long --null|-z --amend --no-post-rewrite --untracked-files|-u=? --pathspec-from-file=
    --pathspec-file-nul --allow-empty --allow-empty-message --unified|-U= --inter-hunk-context= --verify
    --post-rewrite`,
  'commit-tree': '-p= -m= -F= --gpg-sign|-S=?',
  merge: `-n --stat --summary --log=? --squash --commit --edit|-e --cleanup= --ff --ff-only --rerere-autoupdate
    --verify-signatures --strategy|-s= --strategy-option|-X= --message|-m= --file|-F= --into-name= --verbose|-v
    --quiet|-q --abort --quit --continue --allow-unrelated-histories --progress --gpg-sign|-S=? --autostash
    --overwrite-ignore --signoff --no-verify --compact-summary --verify`,
  rebase: `--onto= --keep-base --no-verify --quiet|-q --verbose|-v --no-stat|-n --signoff
    --committer-date-is-author-date --reset-author-date --ignore-date -C= --ignore-whitespace --whitespace=
    --force-rebase|-f --no-ff --continue --skip --abort --quit --edit-todo --show-current-patch --apply --merge|-m
    --interactive|-i --preserve-merges|-p --rerere-autoupdate --empty= --keep-empty|-k --autosquash --update-refs
    --gpg-sign|-S=? --autostash --exec|-x= --allow-empty-message --rebase-merges|-r=? --fork-point --strategy|-s=
    --strategy-option|-X= --root --reschedule-failed-exec --reapply-cherry-picks --verify --stat --trailer= --ff`,
  pull: `--verbose|-v --quiet|-q --progress --recurse-submodules=? --rebase|-r=? -n --stat --summary --log=?
    --signoff=? --squash --commit --edit --cleanup= --ff --ff-only --verify --verify-signatures --autostash
    --strategy|-s= --strategy-option|-X= --gpg-sign|-S=? --allow-unrelated-histories --all --append|-a --upload-pack=
    --force|-f --tags|-t --prune|-p --jobs|-j=? --dry-run --keep|-k --depth= --shallow-since= --shallow-exclude=
    --deepen= --unshallow --update-shallow --refmap= --server-option|-o= --ipv4|-4 --ipv6|-6 --negotiation-tip=
    --show-forced-updates --set-upstream --compact-summary --negotiation-restrict= --negotiation-include=`,
  fetch: `--verbose|-v --quiet|-q --all --append|-a --upload-pack= --force|-f --multiple|-m --tags|-t --jobs|-j=
    --prune|-p --prune-tags|-P --dry-run --keep|-k --update-head-ok|-u --depth= --shallow-since= --shallow-exclude=
    --deepen= --refmap= --server-option|-o= --ipv4|-4 --ipv6|-6 --negotiation-tip= --filter=`,
  'cherry-pick': `--quit --continue --abort --skip --cleanup= --no-commit|-n --edit|-e -r --signoff|-s --mainline|-m=
    --rerere-autoupdate --strategy= --strategy-option|-X= --gpg-sign|-S=? -x --ff --allow-empty --allow-empty-message
    --keep-redundant-commits --commit --empty= --reference`,
  am: `--interactive|-i --binary|-b --3way|-3 --quiet|-q --signoff|-s --utf8|-u --keep|-k --keep-non-patch
    --message-id|-m --keep-cr --no-keep-cr --scissors|-c --quoted-cr= --whitespace= --ignore-space-change
    --ignore-whitespace --directory= --exclude= --include= -C= -p= --patch-format= --reject --resolvemsg= --continue
    --resolved|-r --skip --abort --quit --show-current-patch=? --allow-empty --committer-date-is-author-date
    --ignore-date --rerere-autoupdate --gpg-sign|-S=? --empty= --rebasing --no-verify|-n --verify --retry`,
  apply: `--exclude= --include= -p= --no-add --stat --allow-binary-replacement --binary --numstat --summary --check
    --index --intent-to-add|-N --cached --unsafe-paths --apply --3way|-3 --build-fake-ancestor= -z -C= --whitespace=
    --ignore-space-change --ignore-whitespace --reverse|-R --unidiff-zero --reject --allow-overlap --verbose|-v
    --quiet|-q --inaccurate-eof --recount --directory= --allow-empty --add --ours --theirs --union`,
  add: `--dry-run|-n --verbose|-v --interactive|-i --patch|-p --edit|-e --force|-f --update|-u --renormalize
    --intent-to-add|-N --all|-A --ignore-removal --refresh --ignore-errors --ignore-missing --sparse --chmod=
    --warn-embedded-repo --pathspec-from-file= --pathspec-file-nul --auto-advance --unified|-U= --inter-hunk-context=
    --resolved`,
  rm: `--dry-run|-n --quiet|-q --cached --force|-f -r --ignore-unmatch --sparse --pathspec-from-file=
    --pathspec-file-nul`,
  mv: '--verbose|-v --dry-run|-n --force|-f -k --sparse',
  stash: `--keep-index|-k --staged|-S --patch|-p --quiet|-q --include-untracked|-u --all|-a --message|-m=
    --pathspec-from-file= --pathspec-file-nul --auto-advance --unified|-U= --inter-hunk-context= --index --print
    --to-ref= --only-untracked`,
  worktree: `--force|-f -b= -B= --detach|-d --checkout --lock --reason= --quiet|-q --track --guess-remote --orphan
    --relative-paths --dry-run|-n --verbose|-v --expire= --porcelain -z`,
  remote: `--verbose|-v --fetch|-f --tags --track|-t= --master|-m= --mirror=? --push --add --delete|-d --auto|-a --all
    --dry-run|-n --prune|-p --progress`,
  config: `--global --system --local --worktree --file|-f= --blob= --get --get-all --get-regexp --get-urlmatch
    --replace-all --add --unset --unset-all --rename-section --remove-section --list|-l --fixed-value --edit|-e
    --get-color --get-colorbool --type|-t= --bool --int --bool-or-int --bool-or-str --path --expiry-date --null|-z
    --name-only --includes --show-origin --show-scope --default= --all --value= --comment= --append --regexp --url=
    --show-names`,
  reflog: `--dry-run|-n --rewrite --updateref --verbose --expire= --expire-unreachable= --stale-fix --all
    --single-worktree`,
};
const SHARES_OPTIONS: Record<string, string> = { revert: 'cherry-pick', stage: 'add', 'http-push': 'push' };

const tables = new Map<string, OptionTable>();

export function optionsOf({ verb, args }: { verb: string; args: Word[] }): Options {
  const spec = lookUp(OPTIONS, lookUp(SHARES_OPTIONS, verb) ?? verb) ?? '';
  const table = tables.get(spec) ?? optionTable(spec, { abbreviations: true, negation: true });
  tables.set(spec, table);
  return readOptions(args, table);
}

/** The words as they would be read if each option that `options` did not know took the next word as its value. */
export function withoutUnknownValues(args: Word[], { found }: Options): Word[] {
  const unknown = found.filter(({ declared, values }) => !declared && values.length === 0).map(({ name }) => name);
  const isUnknown = (text = ''): boolean =>
    unknown.includes(text) || (/^-\w+$/.test(text) && unknown.includes(`-${text.at(-1)}`));
  return unknown.length === 0 ? args : args.filter((_, index) => !isUnknown(textOf(args[index - 1])));
}
