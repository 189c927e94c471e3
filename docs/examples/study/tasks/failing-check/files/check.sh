#!/bin/sh
if grep -n " -" prices.txt; then
  echo "FAILED: a price is below zero" >&2
  exit 1
fi
echo ok
