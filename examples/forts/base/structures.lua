-- A structure is a list of struts, with x towards its foe and y up. Ends that meet are one joint,
-- and those on the ground are pinned.

structures = {}

function strut(structure, material, from, to, device)
  table.insert(structure, { material = material, from = from, to = to, device = device })
end

-- A braced square in the given column and row. `parts` may name the material of its `back` wall,
-- `front` wall, `floor` and `roof`, and a device `inside` on that floor or `above` on that roof.
function bay(structure, column, row, parts)
  local left, right, low, high = 100 * column, 100 * column + 100, 100 * row, 100 * row + 100
  if (column + row) % 2 == 0 then
    strut(structure, "bracing", { left, low }, { right, high })
  else
    strut(structure, "bracing", { right, low }, { left, high })
  end
  if parts.back then strut(structure, parts.back, { left, low }, { left, high }) end
  if parts.floor then strut(structure, parts.floor, { left, low }, { right, low }, parts.inside) end
  strut(structure, parts.front or "wood", { right, low }, { right, high })
  strut(structure, parts.roof or "wood", { left, high }, { right, high }, parts.above)
end

local keep = {}
bay(keep, 0, 0, { back = "wood", front = "bracing", above = "reactor" })
bay(keep, 1, 0, { front = "bracing" })
bay(keep, 2, 0, { front = "armour" })
bay(keep, 0, 1, { back = "wood", above = "turbine", roof = "armour" })
bay(keep, 1, 1, { front = "armour" })
strut(keep, "wood", { -100, 0 }, { 0, 0 }, "mine")
structures.keep = keep
