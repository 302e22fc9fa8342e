-- The opponent's fort. It runs before your own mods, which can change `structures.citadel` or name another.
-- priority: -100

local fort = {}
bay(fort, 0, 0, { back = "wood", front = "bracing", floor = "wood", inside = "store" })
bay(fort, 1, 0, { front = "bracing", above = "reactor" })
bay(fort, 2, 0, { front = "wood" })
bay(fort, 3, 0, { front = "armour", above = "cannon" })
bay(fort, 0, 1, { back = "wood", front = "bracing" })
bay(fort, 1, 1, { front = "wood", roof = "armour" })
bay(fort, 2, 1, { front = "armour", above = "cannon" })
bay(fort, 0, 2, { back = "wood", front = "bracing" })
bay(fort, 1, 2, { front = "armour", above = "laser" })
bay(fort, 0, 3, { back = "wood", above = "turbine" })
strut(fort, "wood", { -100, 0 }, { 0, 0 }, "mine")
strut(fort, "rope", { -160, 0 }, { 0, 400 })

structures.citadel = fort
map.enemy.structure = "citadel"
