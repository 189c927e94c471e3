#!/bin/sh
. "./$1.conf"
echo name > "$DATABASE"
echo "reset $DATABASE"
