; What inactive lanes hold: whole-wave mode, and reads of lanes that are on another path.

;> not_on("gfx7")
;> x = random(i32, 32, 1, 1000)
;> lane = arange(32)
;> chosen = lane % 3 == 0
;> out = zeros(32, i32)
;> launch("whole_wave_sum", x, out, size=32)
;> masked = where(chosen, x, 0)
;> pairs = masked + masked[lane ^ 1]
;> expect(out, where(chosen, pairs + pairs[lane ^ 2], x * 7 + (x ^ 5)))
;> launch("read_waiting_lane", x, out, size=32)
;> expect(out, where(chosen, (x * x + 3) * x, x[3] + 11))

declare i32 @llvm.amdgcn.workitem.id.x()

; The lanes that skip the sum hold two values meanwhile, which whole-wave temporaries must not overwrite.
define amdgpu_kernel void @whole_wave_sum(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %seven = mul i32 %x, 7
  %five = xor i32 %x, 5
  %rest = urem i32 %id, 3
  %chosen = icmp eq i32 %rest, 0
  br i1 %chosen, label %sum, label %other
sum:
  %masked = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %next = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %masked, i32 177, i32 15, i32 15, i1 false)
  %pairs = add i32 %masked, %next
  %far = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %pairs, i32 78, i32 15, i32 15, i1 false)
  %quads = add i32 %pairs, %far
  %total = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %quads)
  br label %done
other:
  store volatile i32 %x, ptr addrspace(1) %from
  %both = add i32 %seven, %five
  br label %done
done:
  %result = phi i32 [ %total, %sum ], [ %both, %other ]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

; %shared is dead in lane 3, which has gone the other way, but is read from there.
define amdgpu_kernel void @read_waiting_lane(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %shared = load volatile i32, ptr addrspace(1) %from
  %rest = urem i32 %id, 3
  %chosen = icmp eq i32 %rest, 0
  br i1 %chosen, label %busy, label %read
busy:
  %x = load volatile i32, ptr addrspace(1) %from
  %square = mul i32 %x, %x
  %more = add i32 %square, 3
  %cube = mul i32 %more, %x
  store i32 %cube, ptr addrspace(1) %to
  ret void
read:
  %third = call i32 @llvm.amdgcn.readlane.i32(i32 %shared, i32 3)
  %result = add i32 %third, 11
  store i32 %result, ptr addrspace(1) %to
  ret void
}
