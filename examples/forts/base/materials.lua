-- A shape is one of the game's by name, a built-in one, or TOML text. A strut's runs from x = 0 to
-- 100, and morphs from crushed, at 0, to stretched, at 1.

materials = {}

materials.wood = {
  shape = "wood",
  solid = true,      -- stops shots, and bears devices
  metal = 15,        -- the price and the mass of 100 units
  mass = 10,
  health = 100,
  stiffness = 6e6,   -- the force that would double its length
  damping = 900,
  compression = 0.1, -- the shares of its length at which it breaks
  extension = 0.1,
  longest = 150,
  burn_speed = 1,    -- 0 for what cannot burn
}

materials.bracing = like(materials.wood, {
  shape = "bracing", solid = false, metal = 10, mass = 7, health = 100, longest = 180, burn_speed = 3,
})

materials.rope = like(materials.wood, {
  shape = "rope", solid = false, metal = 4, mass = 1, health = 40, longest = 500,
  slack = true,      -- only pulls, and swings freely
  stiffness = 1.5e6, damping = 200, compression = 1, extension = 0.3,
})

materials.armour = like(materials.wood, {
  shape = "armour", metal = 60, mass = 35, health = 320, burn_speed = 0,
  stiffness = 1.2e7, damping = 2000, compression = 0.08, extension = 0.08,
})
