// What Go's runtime and Fyne use of Android's arm64 C library. Debian has no
// headers for it, so each standard header is made to include this one.
#pragma once
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

// sys/cdefs.h
#define __BIONIC__ 1
#define __BEGIN_DECLS
#define __END_DECLS
#define __INTRODUCED_IN(level)
#define __RENAME_IF_FILE_OFFSET64(name)

// sys/types.h
typedef int64_t ssize_t, off_t, off64_t, time_t;
typedef uint32_t uid_t, gid_t, mode_t;

// errno.h
enum { EAGAIN = 11, ENOMEM = 12 };
int *__errno(void) __attribute__((const));
#define errno (*__errno())

// stdlib.h
void *malloc(size_t size) __attribute__((malloc));
void free(void *memory);
_Noreturn void abort(void);
_Noreturn void exit(int status);
char *getenv(const char *name);
int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
int clearenv(void);

// string.h
void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size) __attribute__((pure));
size_t strlen(const char *text) __attribute__((pure));
int strcmp(const char *a, const char *b) __attribute__((pure));
char *strcpy(char *to, const char *from);
char *strcat(char *to, const char *from);
char *strdup(const char *text);
char *strerror(int code);

// stdio.h
typedef struct __sFILE FILE;
extern FILE *stderr;
int printf(const char *format, ...);
int fprintf(FILE *file, const char *format, ...);
int vfprintf(FILE *file, const char *format, va_list args);
int remove(const char *path);

// time.h
struct timespec {
	time_t tv_sec;
	long tv_nsec;
};
struct tm {
	int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
	long tm_gmtoff;
	const char *tm_zone;
};
time_t time(time_t *now);
struct tm *localtime_r(const time_t *when, struct tm *fields);
int nanosleep(const struct timespec *duration, struct timespec *left);

// dlfcn.h
#define RTLD_DEFAULT ((void *)0)
#define RTLD_LAZY 1
void *dlopen(const char *path, int flags);
void *dlsym(void *library, const char *name);
int dlclose(void *library);

// sys/mman.h
#define MAP_FAILED ((void *)-1)
void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);
int munmap(void *address, size_t size);

// sys/stat.h
struct stat {
	uint64_t st_dev, st_ino;
	mode_t st_mode;
	uint32_t unused[27];
};
#define S_IRWXU 0700
#define S_ISDIR(mode) (((mode) & 0170000) == 0040000)
int stat(const char *path, struct stat *status);
int mkdir(const char *path, mode_t mode);

// dirent.h
typedef struct DIR DIR;
struct dirent {
	uint64_t d_ino;
	int64_t d_off;
	uint16_t d_reclen;
	uint8_t d_type;
	char d_name[256];
};
DIR *opendir(const char *path);
struct dirent *readdir(DIR *folder);

// unistd.h, grp.h
int setuid(uid_t user);
int seteuid(uid_t user);
int setreuid(uid_t real, uid_t effective);
int setresuid(uid_t real, uid_t effective, uid_t saved);
int setgid(gid_t group);
int setegid(gid_t group);
int setregid(gid_t real, gid_t effective);
int setresgid(gid_t real, gid_t effective, gid_t saved);
int setgroups(size_t count, const gid_t *groups);

// signal.h. Unlike glibc's, the flags come first.
typedef struct { uint64_t bits; } sigset_t;
typedef struct siginfo siginfo_t;
struct sigaction {
	int sa_flags;
	union {
		void (*sa_handler)(int);
		void (*sa_sigaction)(int, siginfo_t *, void *);
	};
	sigset_t sa_mask;
	void (*sa_restorer)(void);
};
#define SIG_SETMASK 2
#define SA_SIGINFO 4
#define SA_RESTORER 0x04000000
int sigaction(int signal, const struct sigaction *action, struct sigaction *previous);
int sigemptyset(sigset_t *set);
int sigfillset(sigset_t *set);
int sigaddset(sigset_t *set, int signal);
int sigismember(const sigset_t *set, int signal);
int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous);

// pthread.h
typedef long pthread_t;
typedef int pthread_key_t;
typedef struct { uint64_t unused[7]; } pthread_attr_t;
typedef struct { int32_t unused[10]; } pthread_mutex_t;
typedef struct { int32_t unused[12]; } pthread_cond_t;
#define PTHREAD_MUTEX_INITIALIZER {{0}}
#define PTHREAD_COND_INITIALIZER {{0}}
#define PTHREAD_CREATE_DETACHED 1
pthread_t pthread_self(void) __attribute__((const));
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes);
int pthread_attr_init(pthread_attr_t *attributes);
int pthread_attr_destroy(pthread_attr_t *attributes);
int pthread_attr_setdetachstate(pthread_attr_t *attributes, int state);
int pthread_attr_getstack(const pthread_attr_t *attributes, void **base, size_t *size);
int pthread_attr_getstacksize(const pthread_attr_t *attributes, size_t *size);
int pthread_mutex_lock(pthread_mutex_t *mutex);
int pthread_mutex_unlock(pthread_mutex_t *mutex);
int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);
int pthread_cond_broadcast(pthread_cond_t *condition);
int pthread_key_create(pthread_key_t *key, void (*destroy)(void *));
int pthread_setspecific(pthread_key_t key, const void *value);
