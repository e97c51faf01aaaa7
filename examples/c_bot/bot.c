/* The strategy of my_bot.py, in C. Try it: speed check examples/c_bot */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads the list under a key, however nested, and gives its length. A null is read as 0. */
static int read_numbers(const char *line, const char *key, long *numbers) {
    char *at = strstr(line, key) + strlen(key);
    int count = 0, depth = 0;
    do {
        if (*at >= '0' && *at <= '9') {
            numbers[count++] = strtol(at, &at, 10);
            continue;
        }
        if (*at == 'n') numbers[count++] = 0;
        depth += (*at == '[') - (*at == ']');
        at++;
    } while (depth > 0);
    return count;
}

int main(void) {
    static char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        long hand[5], changed_ago_ms[2], moves[20], best_merit = 0;
        int best = 0, count = read_numbers(line, "\"moves\":", moves);
        read_numbers(line, "\"hand\":", hand);
        read_numbers(line, "\"changed_ago_ms\":", changed_ago_ms);

        /* Play on the pile that changed last, and then from a pair. */
        for (int move = 0; move < count; move += 2) {
            long merit = -10 * changed_ago_ms[moves[move + 1]];
            for (int slot = 0; slot < 5; slot++) merit += hand[slot] == hand[moves[move]];
            if (move == 0 || merit > best_merit) {
                best = move;
                best_merit = merit;
            }
        }
        printf("[%ld,%ld]\n", moves[best], moves[best + 1]);
        fflush(stdout); /* Or the answer waits in a buffer for ever. */
    }
    return 0;
}
