; Forms of LLVM IR that the adapter must get right, and that clang seldom puts in a loop's test.
; forms.txt has the counts, which are model-labelled: worked out from the code.
target datalayout = "e-p:64:64-i64:64"

%pair = type { i8, [3 x i64] }

; 5, 0, 3, 6, 1 in three bits.
define void @odd_width() {
entry:
  br label %loop
loop:
  %i = phi i3 [ 5, %entry ], [ %next, %loop ]
  %next = add i3 %i, 3
  %done = icmp eq i3 %i, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}

define void @one_bit() {
entry:
  br label %loop
loop:
  %i = phi i1 [ false, %entry ], [ %next, %loop ]
  %next = add i1 %i, true
  %done = icmp slt i1 %i, false
  br i1 %done, label %end, label %loop
end:
  ret void
}

define void @too_wide() {
entry:
  br label %loop
loop:
  %i = phi i128 [ 0, %entry ], [ %next, %loop ]
  %next = add i128 %i, 1
  %done = icmp eq i128 %i, 18446744073709551621
  br i1 %done, label %end, label %loop
end:
  ret void
}

; The tested lane starts at 20 and moves by 2.
define void @lanes(i32 %n) {
entry:
  %start = insertelement <2 x i32> <i32 10, i32 20>, i32 %n, i32 0
  br label %loop
loop:
  %i = phi <2 x i32> [ %start, %entry ], [ %next, %loop ]
  %next = add <2 x i32> %i, <i32 1, i32 2>
  %mixed = shufflevector <2 x i32> zeroinitializer, <2 x i32> %i, <3 x i32> <i32 3, i32 undef, i32 0>
  %lane = extractelement <3 x i32> %mixed, i32 0
  %done = icmp uge i32 %lane, 50
  br i1 %done, label %end, label %loop
end:
  ret void
}

; From byte 0 to byte 2 * 32 + 8 + 1 * 8 = 80, by 4.
define void @addresses(ptr %base) {
entry:
  %last = getelementptr %pair, ptr %base, i64 2, i32 1, i32 1
  br label %loop
loop:
  %at = phi ptr [ %base, %entry ], [ %next, %loop ]
  %next = getelementptr i32, ptr %at, i32 1
  %done = icmp eq ptr %at, %last
  br i1 %done, label %end, label %loop
end:
  ret void
}

; The index is signed, so the address falls by 2 from 100.
define void @negative_index() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = sub i8 %i, 1
  %at = getelementptr i16, ptr inttoptr (i64 100 to ptr), i8 %i
  %done = icmp ult ptr %at, inttoptr (i64 90 to ptr)
  br i1 %done, label %end, label %loop
end:
  ret void
}

define void @wrap_flag(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i8 %i, 1
  %again = icmp sle i8 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; The same, but a frozen sum may wrap, so it need not end.
define void @frozen(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %frozen, %loop ]
  %next = add nsw i8 %i, 1
  %frozen = freeze i8 %next
  %again = icmp sle i8 %frozen, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

define void @ordered(float %limit) {
entry:
  %small = call float @llvm.minnum.f32(float %limit, float 8.0)
  br label %loop
loop:
  %x = phi float [ 0.0, %entry ], [ %next, %loop ]
  %next = fadd float %x, 1.0
  %again = fcmp olt float %x, %small
  br i1 %again, label %loop, label %end
end:
  ret void
}

; It never ends if the limit is a NaN.
define void @unordered(float %limit) {
entry:
  %is_large = fcmp ogt float %limit, 8.0
  %small = select i1 %is_large, float 8.0, float %limit
  br label %loop
loop:
  %x = phi float [ 0.0, %entry ], [ %next, %loop ]
  %next = fadd float %x, 1.0
  %again = fcmp ult float %x, %small
  br i1 %again, label %loop, label %end
end:
  ret void
}

; Parallel back edges, and a predecessor that cannot be reached.
define void @cases() {
entry:
  br label %loop
nowhere:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 99, %nowhere ], [ %next, %loop ], [ %next, %loop ]
  %next = add i32 %i, 1
  switch i32 %i, label %loop [ i32 2, label %loop
                               i32 9, label %end ]
end:
  ret void
}

declare float @llvm.minnum.f32(float, float)
