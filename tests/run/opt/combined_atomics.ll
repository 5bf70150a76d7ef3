; Lanes that update one address by one value must each read what a turn of their own would have read.
;> x = random(i32, 96, 0, 3)
;> active = int((x != 0).sum())
;> cells, wide = array([100, 100, 0b1100, 0b1100, 7, -5], i32), array([1 << 40], i64)
;> seen, seen_wide = zeros(6 * 96, i32), zeros(96, i64)
;> launch("update", x, cells, wide, seen, seen_wide, i32(5), size=96)
;> expect(cells, [100 + 5 * active, 100 - 5 * active, 0b1100 ^ 5 * (active % 2), 0b0100, 5, 5])
;> expect(wide, [(1 << 40) + active * (5 << 33)])
;> turns = arange(active)
;> olds = [100 + 5 * turns, 100 - 5 * turns, 0b1100 ^ 5 * (turns % 2)]
;> olds += [where(turns == 0, first, later) for first, later in ((0b1100, 0b0100), (7, 5), (-5, 5))]
;> for run in results(seen):
;>     for row, old in zip(run.reshape(6, 96), olds):
;>         assert sorted(row[x != 0]) == sorted(old) and not row[x == 0].any()
;> for run in results(seen_wide):
;>     assert sorted(run[x != 0]) == list((1 << 40) + turns * (5 << 33))

define amdgpu_kernel void @update(ptr addrspace(1) %x, ptr addrspace(1) %cells, ptr addrspace(1) %wide, ptr addrspace(1) %seen, ptr addrspace(1) %seen_wide, i32 %by) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %x, i32 %id
  %flag = load i32, ptr addrspace(1) %at
  %is_active = icmp ne i32 %flag, 0
  br i1 %is_active, label %active, label %done
active:
  %row0 = getelementptr i32, ptr addrspace(1) %seen, i32 %id
  %old0 = atomicrmw add ptr addrspace(1) %cells, i32 %by monotonic
  store i32 %old0, ptr addrspace(1) %row0
  %cell1 = getelementptr i32, ptr addrspace(1) %cells, i32 1
  %row1 = getelementptr i32, ptr addrspace(1) %row0, i32 96
  %old1 = atomicrmw sub ptr addrspace(1) %cell1, i32 %by monotonic
  store i32 %old1, ptr addrspace(1) %row1
  %cell2 = getelementptr i32, ptr addrspace(1) %cells, i32 2
  %row2 = getelementptr i32, ptr addrspace(1) %row0, i32 192
  %old2 = atomicrmw xor ptr addrspace(1) %cell2, i32 %by monotonic
  store i32 %old2, ptr addrspace(1) %row2
  %cell3 = getelementptr i32, ptr addrspace(1) %cells, i32 3
  %row3 = getelementptr i32, ptr addrspace(1) %row0, i32 288
  %old3 = atomicrmw and ptr addrspace(1) %cell3, i32 %by monotonic
  store i32 %old3, ptr addrspace(1) %row3
  %cell4 = getelementptr i32, ptr addrspace(1) %cells, i32 4
  %row4 = getelementptr i32, ptr addrspace(1) %row0, i32 384
  %old4 = atomicrmw umin ptr addrspace(1) %cell4, i32 %by monotonic
  store i32 %old4, ptr addrspace(1) %row4
  %cell5 = getelementptr i32, ptr addrspace(1) %cells, i32 5
  %row5 = getelementptr i32, ptr addrspace(1) %row0, i32 480
  %old5 = atomicrmw max ptr addrspace(1) %cell5, i32 %by monotonic
  store i32 %old5, ptr addrspace(1) %row5
  %by_long = zext i32 %by to i64
  %step = shl i64 %by_long, 33
  %old_wide = atomicrmw add ptr addrspace(1) %wide, i64 %step monotonic
  %row_wide = getelementptr i64, ptr addrspace(1) %seen_wide, i32 %id
  store i64 %old_wide, ptr addrspace(1) %row_wide
  br label %done
done:
  ret void
}
