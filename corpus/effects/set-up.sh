#!/bin/bash
# Makes the repository that each command of `cargo xtask effects` gets a copy of. It runs in an empty one.
set -e
git checkout -qb main
m=db/migrations
mkdir -p .ctxroute/docs $m db/seeds src scripts backup tmp
ln -s $m sql
guard() { printf -- '---\n%b\nenforce: always\n---\n@@guard@@\n' "$2" >".ctxroute/docs/$1.md"; }
guard files "paths: $m/**\naccess: [modify, delete]"
guard command 'match: cmd:wipe|wipe.*'

printf -- '-- users\ncreate table users (\n  id int,\n  email text\n);\n' | tee db/schema.sql >$m/001_users.sql
printf 'create table orders (\n  id int,\n  total int\n);\n' >$m/002_orders.sql
echo 'insert into users values (1);' >db/seeds/users.sql
echo 'QUERY = "select email from users"' >src/app.py
echo "Migrations are in $m." >README.md
echo $m/003_index.sql >obsolete.txt
echo /tmp/ >.gitignore
printf 'schema:\n\tcat migrations/* > schema.sql\nsquash: schema\n\trm migrations/*\n' >db/Makefile
cat >scripts/format.sh <<'END'
#!/bin/sh
sed -i s/create/CREATE/ ${1:-db/*/*.sql}
END
chmod +x scripts/format.sh
cat >scripts/rename.py <<'END'
import pathlib, sys
for p in pathlib.Path("db").rglob("*.sql"):
    p.write_text(p.read_text().replace(*sys.argv[1:]))
END
cp -R $m backup
echo '-- backup' >>backup/migrations/001_users.sql
tar czf backup.tar.gz -C backup migrations
python3 -m zipfile -c backup.zip backup/migrations
git add -A
git commit -qm first

echo 'create index users_email on users (email);' >$m/003_index.sql
echo '-- v2' >>$m/001_users.sql
patch_of() {
  git add -A
  echo '-- patched' >>"$1"
  git diff >"$2"
  git checkout -q -- "$1"
}
patch_of $m/001_users.sql migration.patch
patch_of db/seeds/users.sql seeds.patch
git add -A
git commit -qm second

branch() {
  git switch -qc "$1"
  echo "-- $1" >>"$2"
  git commit -qam "$1"
  git switch -q main
}
branch old $m/001_users.sql
branch readme README.md
echo '-- stashed' >>$m/001_users.sql
git stash -q
echo '-- note' >>$m/002_orders.sql
echo '# note' >>src/app.py
echo 'select 1;' >$m/004_draft.sql
touch src/app.pyc
