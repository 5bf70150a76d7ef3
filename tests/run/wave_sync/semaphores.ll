; Workgroups 0 to 2 start first, but wait at a semaphore until workgroup 3 has written the value and released them.
;> not_on("gfx12")
;> for how in range(3):
;>     value, out = zeros(1, i32), zeros(3, i32)
;>     launch("handover", value, out, i32(how), i32(9), groups=4, size=1)
;>     expect(value, 42)
;>     expect(out, 42)

define amdgpu_kernel void @handover(ptr addrspace(1) %value, ptr addrspace(1) %out, i32 %how, i32 %semaphore) {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %produces = icmp eq i32 %group, 3
  br i1 %produces, label %produce, label %consume

consume:
  call void @llvm.amdgcn.ds.gws.sema.p(i32 9)
  %seen = load atomic i32, ptr addrspace(1) %value syncscope("agent") acquire, align 4
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %group
  store i32 %seen, ptr addrspace(1) %result
  ret void

produce:
  store i32 42, ptr addrspace(1) %value
  fence syncscope("agent") release
  switch i32 %how, label %one_by_one [ i32 1, label %by_count
                                       i32 2, label %all ]

one_by_one:
  call void @llvm.amdgcn.ds.gws.sema.v(i32 %semaphore)
  call void @llvm.amdgcn.ds.gws.sema.v(i32 %semaphore)
  call void @llvm.amdgcn.ds.gws.sema.v(i32 9)
  ret void

by_count:
  %earlier = sub i32 %semaphore, 4
  %same = add i32 %earlier, 4
  call void @llvm.amdgcn.ds.gws.sema.br(i32 3, i32 %same)
  ret void

all:
  call void @llvm.amdgcn.ds.gws.sema.release.all(i32 %semaphore)
  ret void
}
