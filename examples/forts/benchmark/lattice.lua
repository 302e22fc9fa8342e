-- Two lattices of over 1,000 struts each, for timing.

local lattice = {}
for row = 0, 6 do
  for column = 0, 47 do
    local is_first = column == 0
    bay(lattice, column, row, { back = is_first and "wood", above = is_first and row == 0 and "reactor" or nil })
  end
end

structures.lattice = lattice
map.ground = { { 0, 0 }, { 10400, 0 } }
map.player = { structure = "lattice", x = 100, territory = { 0, 5000 } }
map.enemy = { structure = "lattice", x = 10300, territory = { 5400, 10400 } }
