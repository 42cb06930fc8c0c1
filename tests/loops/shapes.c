/* Several counters, several exits, nests, pointers, and loops that the optimizer vectorizes. */
void use(long);
long next(void);

void closing_in(void) { for (int i = 0, j = 500; i < j; i++, j--) use(i); }
void reverse(int *a, int n) { for (int i = 0, j = n - 1; i < j; i++, j--) a[i] = a[j]; }
void chase(void) { for (int i = 0, j = 400; i != j; i += 3, j++) use(i); }
void fibonacci(void) { for (int a = 0, b = 1; a < 1000; b += a, a = b - a) use(a); }
void both_limits(int n) { for (int i = 0; i < n && i < 40; i++) use(i); }
void either_limit(void) { for (int i = 0; i < 40 || i < 60; i++) use(i); }
void skipping(void) { for (int i = 0; i < 80; i++) { if (next()) continue; use(i); } }
void early_break(int n) { for (int i = 0; i < 80; i++) { if (i == n) break; use(i); } }
void break_comes_first(void) { for (int i = 0; i < 80; i++) { use(i); if (i > 40) break; } }
void break_on_some_paths(void) { for (int i = 0;; i++) if (next() && i > 40) break; }
void retry(void) { for (int tries = 0; !next(); tries++) if (tries == 50) return; }
void forever(void) { for (;;) use(0); }

void by_switch(void)
{
    for (int i = 0;; i++) {
        switch (i) {
        case 3: use(1); break;
        case 7: use(next()); break;
        case 45: return;
        }
    }
}

void by_goto(void)
{
    int i = 60;
again:
    use(i);
    if (--i)
        goto again;
}

void two_entries(int n)
{
    int i = 0;
    if (n)
        goto middle;
    for (; i < 50; i++) {
        use(0);
middle:
        use(i);
    }
}

void rectangle(int w, int h) { for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) use(x + y); }
void triangle(void) { for (int i = 0; i < 90; i++) for (int j = 0; j < i; j++) use(j); }
void upper_triangle(int n) { for (int i = 0; i < n; i++) for (int j = i + 1; j < n; j++) use(j); }
void tiles(int n) { for (int i = 0; i < n; i += 64) for (int j = i; j < i + 64 && j < n; j++) use(j); }
void shared_counter(void) { for (int i = 0; i < 900; i++) for (int j = 0; j < 40; j++, i++) use(i); }
void butterflies(void) { for (int k = 2; k <= 256; k *= 2) for (int j = k / 2; j > 0; j /= 2) use(j + k); }
void out_of_a_nest(void) { for (int i = 0; i < 50; i++) for (int j = 0; j < 60; j++) if (next()) return; }
void then_the_rest(int n) { int i = 0; for (; i + 4 <= n; i += 4) use(i); for (; i < n; i++) use(-i); }

void insertion_sort(int *a, int n)
{
    for (int i = 1; i < n; i++) {
        int j = i, item = a[i];
        for (; j > 0 && a[j - 1] > item; j--)
            a[j] = a[j - 1];
        a[j] = item;
    }
}

int binary_search(const int *a, int key)
{
    int low = 0, high = 1024;
    while (low < high) {
        int middle = (low + high) / 2;
        if (a[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct item { struct item *rest; long weight; };
struct item table[200];

void list(struct item *at) { for (; at; at = at->rest) use(at->weight); }
void string(const char *text) { while (*text) use(*text++); }
void bytes(const char *at, const char *end) { for (; at != end; at++) use(*at); }
void words(const int *at, const int *end) { for (; at < end; at++) use(*at); }
void fixed_span(const int *start) { for (const int *at = start; at != start + 70; at++) use(*at); }
void counted_span(const int *start, unsigned char n) { for (const int *at = start; at < start + n; at++) use(*at); }
void whole_table(void) { for (struct item *at = table; at != table + 200; at++) use(at->weight); }
void backwards(const short *start) { for (const short *at = start + 90; at != start;) use(*--at); }

int sum(const int *a, int n) { int total = 0; for (int i = 0; i < n; i++) total += a[i]; return total; }
void scale(float *restrict a, const float *restrict b) { for (int i = 0; i < 1000; i++) a[i] = 2 * b[i]; }
void add(char *a, const char *b, unsigned short n) { for (int i = 0; i < n; i++) a[i] += b[i]; }
void odd_items(long *a, int n) { for (int i = 1; i < n; i += 2) a[i] = i; }
