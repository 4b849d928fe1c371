// Runs one simulation within its limits, and passes on what it prints.
//
//   confine SECONDS MEMORY_BYTES FILE_BYTES [w:PATH | r:PATH]... -- [NAME=VALUE]... PROGRAM [ARGUMENT]...
//
// With any PATH, Landlock lets it write only beneath each w: and read only beneath each r:. Standard error gets its
// peak memory, in kB. timeout, prlimit, setpriv, env, stdbuf and cat could do the same, but starting them takes five
// times as long as a short simulation runs.
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// The compiler's headers are older than Landlock.
enum { CREATE_RULESET = 444, ADD_RULE, RESTRICT_SELF, PATH_BENEATH = 1, NO_NEW_PRIVS = 38 };
static const uint64_t READS = 1 << 2;
// Every way to put content somewhere, of those that Linux 5.13 can forbid.
static const uint64_t WRITES = 1 << 1 | 0x1ff0;
struct __attribute__((packed)) rule {
  uint64_t access;
  int32_t folder;
};

static void require(int ok, const char *what) {
  if (ok) return;
  perror(what);
  _exit(127);
}

static void limit(int resource, const char *text) {
  rlim_t value = strtoull(text, NULL, 10);
  require(setrlimit(resource, &(struct rlimit){value, value}) == 0, "setrlimit");
}

// Returns what follows the "--".
static char **keep_to(char **paths) {
  if (strcmp(*paths, "--") == 0) return paths + 1;
  uint64_t handled = READS | WRITES;
  int rules = syscall(CREATE_RULESET, &handled, sizeof handled, 0);
  require(rules >= 0, "Landlock");
  for (; strcmp(*paths, "--") != 0; paths++) {
    struct rule rule = {**paths == 'w' ? WRITES : READS, open(*paths + 2, O_PATH | O_CLOEXEC)};
    require(rule.folder >= 0 && syscall(ADD_RULE, rules, PATH_BENEATH, &rule, 0) == 0, *paths);
  }
  require(prctl(NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(RESTRICT_SELF, rules, 0) == 0, "Landlock");
  return paths + 1;
}

static void end_group(int _) { kill(0, SIGKILL); }

int main(int count, char **args) {
  // A real pipe lets a testbench open /dev/stdout.
  int ends[2];
  require(count > 5 && pipe2(ends, O_CLOEXEC) == 0, "confine");
  pid_t child = fork();
  require(child >= 0, "fork");
  if (child == 0) {
    require(dup2(ends[1], 1) == 1 && dup2(ends[1], 2) == 2, "dup2");
    limit(RLIMIT_CORE, "0");
    limit(RLIMIT_AS, args[2]);
    limit(RLIMIT_FSIZE, args[3]);
    char **command = keep_to(args + 4);
    while (strchr(*command, '=') && **command != '/') putenv(*command++);
    execvp(*command, command);
    require(0, *command);
  }

  // The run ends even if the judge is killed first.
  signal(SIGALRM, end_group);
  signal(SIGPIPE, end_group);
  alarm(atoi(args[1]));
  close(ends[1]);
  static char text[1 << 16];
  for (ssize_t size; (size = read(ends[0], text, sizeof text)) > 0;)
    for (ssize_t done = 0, sent; done < size; done += sent) require((sent = write(1, text + done, size - done)) > 0, "write");

  int status;
  struct rusage used;
  require(wait4(child, &status, 0, &used) == child, "wait");
  dprintf(2, "%ld", used.ru_maxrss);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
