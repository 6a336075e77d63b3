#!/bin/sh
# Prints planselect's folder in the user's cache, as Go's os.UserCacheDir finds it.
case $(uname -s) in
Darwin) echo "$HOME/Library/Caches/planselect" ;;
*) echo "${XDG_CACHE_HOME:-$HOME/.cache}/planselect" ;;
esac
