/* Makes syncs fail with EIO, for FailingSyncTest. The file that FAILING_SYNC names has a piece of a path on each line. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int sync_or_fail(long call, int descriptor) {
    char link[64], piece[256], path[4096] = {0};
    int fails = 0;
    FILE *pieces = fopen(getenv("FAILING_SYNC"), "r");
    if (pieces) {
        snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
        if (readlink(link, path, sizeof path - 1) > 0) {
            while (fscanf(pieces, "%255s", piece) == 1) {
                fails |= strstr(path, piece) != NULL;
            }
        }
        fclose(pieces);
    }
    if (fails) {
        errno = EIO;
        return -1;
    }
    return (int) syscall(call, descriptor);
}

int fsync(int descriptor) {
    return sync_or_fail(SYS_fsync, descriptor);
}

int fdatasync(int descriptor) {
    return sync_or_fail(SYS_fdatasync, descriptor);
}
