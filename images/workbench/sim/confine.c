// Runs simulations within their limits, one after another, and passes on what they print. Each request on standard input
// is a count and that many words, each ended by a NUL:
//
//   SECONDS MEMORY_BYTES FILE_BYTES FOLDER [w:PATH | r:PATH | e:NAME=VALUE]... -- PROGRAM [ARGUMENT]...
//
// With any PATH, Landlock lets it write only beneath each w: and read only beneath each r:. When it has ended, standard
// error gets a line with its exit code, its peak memory in kB, and the number of bytes that it printed.
//
// timeout, prlimit, setpriv, env, stdbuf and cat could do the same, but starting them takes five times as long as a short
// simulation runs.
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
static char **apply(char **words) {
  uint64_t handled = READS | WRITES;
  int rules = -1;
  for (; strcmp(*words, "--") != 0; words++) {
    if (**words == 'e') {
      putenv(*words + 2);
      continue;
    }
    if (rules < 0) require((rules = syscall(CREATE_RULESET, &handled, sizeof handled, 0)) >= 0, "Landlock");
    struct rule rule = {**words == 'w' ? WRITES : READS, open(*words + 2, O_PATH | O_CLOEXEC)};
    require(rule.folder >= 0 && syscall(ADD_RULE, rules, PATH_BENEATH, &rule, 0) == 0, *words);
  }
  if (rules >= 0) require(prctl(NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(RESTRICT_SELF, rules, 0) == 0, "Landlock");
  return words + 1;
}

static void become(char **words, int output) {
  require(dup2(output, 1) == 1 && dup2(output, 2) == 2, "dup2");
  require(dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), 0) == 0, "/dev/null");
  require(setsid() > 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && chdir(words[3]) == 0, words[3]);
  limit(RLIMIT_CORE, "0");
  limit(RLIMIT_AS, words[1]);
  limit(RLIMIT_FSIZE, words[2]);
  char **command = apply(words + 4);
  execvp(*command, command);
  require(0, *command);
}

static volatile pid_t child;

static void quit(int _) {
  if (child > 0) kill(-child, SIGKILL);
  _exit(1);
}

static void run(char **words) {
  // A real pipe lets a testbench open /dev/stdout.
  int ends[2];
  require(pipe2(ends, O_CLOEXEC) == 0 && (child = fork()) >= 0, "fork");
  if (child == 0) become(words, ends[1]);
  alarm(atoi(words[0]));
  close(ends[1]);
  static char text[1 << 16];
  long long printed = 0;
  for (ssize_t size; (size = read(ends[0], text, sizeof text)) > 0; printed += size)
    for (ssize_t done = 0, sent; done < size; done += sent)
      if ((sent = write(1, text + done, size - done)) <= 0) quit(0);
  close(ends[0]);

  // Until it is reaped, the number of its group can be no other's.
  siginfo_t ended;
  require(waitid(P_PID, child, &ended, WEXITED | WNOWAIT) == 0, "waitid");
  kill(-child, SIGKILL);
  pid_t last = child;
  child = 0;
  alarm(0);
  int status;
  struct rusage used;
  require(wait4(last, &status, 0, &used) == last, "wait4");
  dprintf(2, "%d %ld %lld\n", WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), used.ru_maxrss, printed);
}

static char *next_word(void) {
  char *word = NULL;
  if (getdelim(&word, &(size_t){0}, 0, stdin) < 0) exit(0);
  return word;
}

int main(void) {
  // A run ends even if the judge is killed first.
  signal(SIGTERM, quit);
  signal(SIGALRM, quit);
  signal(SIGPIPE, quit);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  for (;;) {
    char *head = next_word();
    int count = atoi(head);
    char **words = calloc(count + 1, sizeof *words);
    for (int at = 0; at < count; at++) words[at] = next_word();
    run(words);
    for (int at = 0; at < count; at++) free(words[at]);
    free(words);
    free(head);
  }
}
