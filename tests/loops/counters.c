/* One counter, in each type, direction and form of test. */
void use(long);
long next(void);

void up(void) { for (int i = 0; i < 100; i++) use(i); }
void up_inclusive(void) { for (int i = -7; i <= 70; i += 7) use(i); }
void down(void) { for (int i = 99; i >= 0; i--) use(i); }
void down_by_three(void) { for (unsigned i = 300; i > 2; i -= 3) use(i); }
void down_through_zero(void) { for (unsigned i = 40; i < 41; i--) use(i); }
void post_decrement(unsigned n) { while (n--) use(n); }
void pre_decrement(int n) { do use(n); while (--n > 0); }
void to_argument(int n) { for (int i = 0; i < n; i++) use(i); }
void to_argument_inclusive(int n) { for (int i = 0; i <= n; i++) use(i); }
void to_unsigned_inclusive(unsigned n) { for (unsigned i = 0; i <= n; i++) use(i); }
void by_four(int n) { for (int i = 0; i < n; i += 4) use(i); }
void by_three_unsigned(unsigned n) { for (unsigned i = 0; i < n; i += 3) use(i); }
void between(long from, long to) { for (long i = from; i < to; i++) use(i); }
void window(int at) { for (int i = at - 3; i <= at + 3; i++) use(i); }
void radius(int r) { for (int i = -r; i <= r; i++) use(i); }
void until_equal(unsigned n) { for (unsigned i = 0; i != n; i++) use(i); }
void until_equal_by_two(unsigned n) { for (unsigned i = 0; i != 2 * n; i += 2) use(i); }
void until_equal_after_wrapping(void) { for (unsigned char i = 1; i != 0; i += 7) use(i); }
void never_equal(void) { for (unsigned char i = 1; i != 0; i += 2) use(i); }
void narrow(void) { for (signed char i = -100; i < 100; i++) use(i); }
void narrow_to_wide_limit(int n) { for (unsigned short i = 0; i < (n & 1023); i++) use(i); }
void narrow_never_gets_there(void) { for (unsigned char i = 0; i < 256; i++) use(i); }
void wide_to_narrow_limit(unsigned char n) { for (unsigned long i = 0; i < n; i++) use(i); }
void mixed_signs(unsigned n) { for (int i = 0; i < n; i++) use(i); }
void int_to_size(unsigned long n) { for (int i = 0; i < n; i++) use(i); }
void near_the_top(void) { for (unsigned i = 0xfffffff0; i >= 16; i++) use(i); }
void whole_range(void) { unsigned long i = 0; do use(i); while (++i); }
void masked_limit(int n) { for (int i = 0; i < (n & 15); i++) use(i); }
void clamped_limit(int n) { for (int i = 0; i < (n < 64 ? n : 64); i++) use(i); }
void remainder_limit(unsigned n) { for (unsigned i = 0; i < n % 10; i++) use(i); }
void guarded_limit(int n) { if (n > 0 && n < 50) for (int i = 0; i != n; i++) use(i); }
void assumed_limit(int n) { __builtin_assume(n < 20); for (int i = 0; i < n; i++) use(i); }
void changing_limit(void) { for (int i = 0; i < (next() & 31); i++) use(i); }
void stride(int from, int step, int n) { for (int i = from; i < n; i += step) use(i); }
void bounded_stride(int step) { for (int i = 0; i < 1000; i += (step & 7) + 1) use(i); }
void uneven_steps(void) { for (int i = 0; i < 50; i += next() ? 1 : 2) use(i); }
void scaled_test(void) { for (int i = 0; 3 * i + 1 < 200; i++) use(i); }
void square_test(void) { for (int i = 0; i * i < 1000; i++) use(i); }
void ring(unsigned head, unsigned tail) { for (unsigned i = head & 63; i != (tail & 63); i = (i + 1) & 63) use(i); }
void doubling(void) { for (int i = 1; i < 4096; i *= 2) use(i); }
void doubling_to_argument(unsigned short n) { for (unsigned i = 1; i < n; i <<= 1) use(i); }
void halving(int n) { for (int i = n / 2; i > 0; i /= 2) use(i); }
void shifting_out(unsigned long bits) { for (; bits; bits >>= 1) use(bits); }
void shifting_up(unsigned bits) { for (; bits; bits <<= 3) use(bits); }
void digits(unsigned n) { do use(n % 10); while (n /= 10); }
void set_bits(unsigned bits) { for (; bits; bits &= bits - 1) use(bits); }
void leading_zeros(unsigned n) { for (int i = __builtin_clz(n | 1); i < 32; i++) use(i); }
void quarters(void) { for (float x = 0; x < 30; x += 0.25f) use(x); }
void tenths(void) { for (double x = 0; x < 5; x += 0.1) use(x); }
void fading(void) { for (float x = 1; x > 0.001f; x *= 0.5f) use(x * 1000); }
void collatz(unsigned n) { while (n > 1) use(n = n & 1 ? 3 * n + 1 : n / 2); }
