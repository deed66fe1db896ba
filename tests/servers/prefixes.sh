# shellcheck shell=sh
# Where tests/servers/install puts each server.
: "${JM_DIRAC_PREFIX:=${XDG_CACHE_HOME:-$HOME/.cache}/jm/dirac}"
: "${JM_DIRACX_PREFIX:=${XDG_CACHE_HOME:-$HOME/.cache}/jm/diracx}"
# For root the pool runs as nobody, who cannot enter root's home.
: "${CONDOR_PREFIX:=/var/tmp/jm-condor-$(id -u)}"
export JM_DIRAC_PREFIX JM_DIRACX_PREFIX CONDOR_PREFIX
