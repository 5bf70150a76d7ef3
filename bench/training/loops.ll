; Trains the optimized build (cmake/Train.cmake) on the style of a front end that does not optimize: named values,
; typed pointers, variables in memory, and loops to unroll.
define amdgpu_kernel void @rows(float* noalias align 32 %out, float* noalias align 32 %left, float* noalias align 32 %right) #0 {
entry:
  %sums = alloca [4 x float]
  %group = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %item = tail call i32 @llvm.amdgcn.workitem.id.x()
  %base = shl i32 %group, 10
  %offset = mul i32 %item, 24
  %row = add i32 %base, %offset
  store [4 x float] zeroinitializer, [4 x float]* %sums
  br label %outer
outer:
  %step = phi i32 [ 0, %entry ], [ %step.next, %outer.end ]
  %step.next = add i32 %step, 1
  %more.steps = icmp ult i32 %step, 100
  br i1 %more.steps, label %inner, label %done
inner:
  %tap = phi i32 [ 0, %outer ], [ %tap.next, %join ]
  %tap.next = add i32 %tap, 1
  %more.taps = icmp ult i32 %tap, 8
  br i1 %more.taps, label %body, label %outer.end
body:
  %scaled = mul i32 %step, 96
  %column = add i32 %scaled, %tap
  %index = add i32 %row, %column
  %weight.at = getelementptr inbounds float, float* %right, i32 %column
  %weight = load float, float* %weight.at
  %inside = icmp slt i32 %index, 50000
  br i1 %inside, label %fetch, label %join
fetch:
  %value.at = getelementptr inbounds float, float* %left, i32 %index
  %loaded = load float, float* %value.at
  br label %join
join:
  %value = phi float [ %loaded, %fetch ], [ 0.0, %body ]
  %slot = and i32 %tap, 3
  %sum.at = getelementptr inbounds float, [4 x float]* %sums, i32 %slot
  %sum = load float, float* %sum.at
  %product = fmul nsz arcp contract afn float %value, %weight
  %halved = fmul nsz arcp contract afn float %product, 0.5
  %added = fadd nsz arcp contract afn float %sum, %halved
  store float %added, float* %sum.at
  br label %inner
outer.end:
  br label %outer
done:
  %all = load <4 x float>, <4 x float>* %sums
  %quarter = sdiv i32 %row, 6
  %out.at = getelementptr inbounds float, float* %out, i32 %quarter
  store <4 x float> %all, <4 x float>* %out.at
  ret void
}

attributes #0 = { alwaysinline nounwind "amdgpu-flat-work-group-size"="1,64" }
