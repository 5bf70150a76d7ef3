; A counter in LDS goes up or down by the number of active lanes, which all get its old value.
;> out = zeros((3, 32), i32)
;> launch("count", out, size=32)
;> expect(out, array([full(32, 100), where(arange(32) < 5, 132, 0), full(32, 127)]))

@counters = internal addrspace(3) global [8 x i32] poison

define amdgpu_kernel void @count(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %counter = getelementptr i32, ptr addrspace(3) @counters, i32 5
  store i32 100, ptr addrspace(3) %counter
  %first = call i32 @llvm.amdgcn.ds.append(ptr addrspace(3) %counter, i1 false)
  %first.address = getelementptr [32 x i32], ptr addrspace(1) %out, i32 0, i32 %lane
  store i32 %first, ptr addrspace(1) %first.address
  %consumes = icmp ult i32 %lane, 5
  br i1 %consumes, label %consume, label %done

consume:
  %second = call i32 @llvm.amdgcn.ds.consume(ptr addrspace(3) %counter, i1 false)
  %second.address = getelementptr [32 x i32], ptr addrspace(1) %out, i32 1, i32 %lane
  store i32 %second, ptr addrspace(1) %second.address
  br label %done

done:
  %last = load i32, ptr addrspace(3) %counter
  %last.address = getelementptr [32 x i32], ptr addrspace(1) %out, i32 2, i32 %lane
  store i32 %last, ptr addrspace(1) %last.address
  ret void
}
