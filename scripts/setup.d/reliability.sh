# shellcheck shell=bash
# For tests/reliability: strace kills jitscope at a chosen system call, or makes the call fail.

apt_install strace
