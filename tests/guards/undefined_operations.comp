// kind: An operation with an undefined result is left to the driver.
// flags: --clamp-indices
// input: 0 33 2147483648 4294967295 4294967289 1333788672 5
// expect: 10 2 5 0 4294967289 2147483648 3 4294967294 0 2147483520 0 0 0 5 1
// report: indices_clamped 0

#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) readonly buffer Src { uint src[]; };
layout(set = 0, binding = 1) buffer Dst { uint dst[]; };

void main() {
    uint zero = src[0], wide = src[1], five = src[6];
    int least = int(src[2]), minus_one = int(src[3]), minus_seven = int(src[4]);
    float huge = uintBitsToFloat(src[5]);
    dst[0] = five << wide;
    dst[1] = five >> wide;
    dst[2] = five / zero;
    dst[3] = five % zero;
    dst[4] = minus_seven / int(zero);
    dst[5] = least / minus_one;
    dst[6] = minus_seven % int(five);
    dst[7] = int(five) % minus_seven;
    dst[8] = least % minus_one;
    dst[9] = int(huge);
    dst[10] = uint(-huge);
    dst[11] = bitfieldExtract(five, int(wide), 4);
    dst[12] = bitfieldInsert(zero, five, int(wide), minus_one);
    dst[13] = clamp(zero, wide, five);
    dst[14] = bitfieldExtract(src[2], 31, int(five));
}
