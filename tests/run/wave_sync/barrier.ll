; Workgroups exchange values across barriers of global wave sync, whose count is one less than the waves.
;> not_on("gfx12")
;> for groups in (2, 5):
;>     slots, out, waves = zeros(groups * 64, i32), zeros(groups * 64, i32), groups * 64 // wave_size
;>     first = arange(groups * 64) + 1
;>     second = 3 * np.roll(first, -64)
;>     launch("exchange", slots, out, i32(groups * 64), i32(waves - 1), i32(0), groups=groups, gws=[0, 0, 0, waves - 1])
;>     expect(slots, second)
;>     expect(out, np.roll(second, -64))
;>
;> # With one wave in each workgroup, the first can set the count itself.
;> slots, out, first = zeros(2 * wave_size, i32), zeros(2 * wave_size, i32), arange(2 * wave_size) + 1
;> launch("exchange", slots, out, i32(2 * wave_size), i32(1), i32(1), groups=2, size=wave_size)
;> expect(slots, 3 * np.roll(first, -wave_size))
;> expect(out, 3 * first)

define amdgpu_kernel void @exchange(ptr addrspace(1) %slots, ptr addrspace(1) %out, i32 %items, i32 %count, i32 %initializes) {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %is_first = icmp ult i32 %group, %initializes
  br i1 %is_first, label %initialize, label %run

initialize:
  call void @llvm.amdgcn.ds.gws.init(i32 %count, i32 3)
  br label %run

run:
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %size.address = getelementptr i8, ptr addrspace(4) %packet, i32 4
  %size.short = load i16, ptr addrspace(4) %size.address, align 4
  %size = zext i16 %size.short to i32
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %start = mul i32 %group, %size
  %item = add i32 %start, %lane
  %later = add i32 %item, %size
  %neighbour = urem i32 %later, %items
  %mine = getelementptr i32, ptr addrspace(1) %slots, i32 %item
  %theirs = getelementptr i32, ptr addrspace(1) %slots, i32 %neighbour
  %first = add i32 %item, 1
  store i32 %first, ptr addrspace(1) %mine
  call void @meet(i32 %count)
  %seen = load i32, ptr addrspace(1) %theirs
  call void @meet(i32 %count)
  %second = mul i32 %seen, 3
  store i32 %second, ptr addrspace(1) %mine
  call void @meet(i32 %count)
  %last = load i32, ptr addrspace(1) %theirs
  %result = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %last, ptr addrspace(1) %result
  ret void
}

define internal void @meet(i32 %count) convergent alwaysinline {
  fence syncscope("agent") release
  call void @llvm.amdgcn.ds.gws.barrier(i32 %count, i32 3)
  fence syncscope("agent") acquire
  ret void
}
