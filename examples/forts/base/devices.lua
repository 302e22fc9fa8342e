-- A device stands on the middle of a level, solid strut. Its shape morphs from wrecked, at 0, to
-- whole. Its `top`, at the height of its `pivot`, is a weapon's barrel or else spins.

weapons = {
  cannon = {
    energy = 200, reload = 4, recoil = 16000, barrel = 62,
    lowest = -10, highest = 75, -- its arc, in degrees above its floor
    speed = 1080,
    damage = 130, splash = 120, -- damage falls to nothing at this distance
    blast = 7000,               -- the push on a joint at its centre
  },
  laser = {
    beam = true,
    energy = 500, reload = 7, recoil = 5000, barrel = 58,
    lowest = -25, highest = 25,
    damage = 70,
  },
}

devices = {
  reactor = {
    shape = "reactor", top = "core", pivot = 42, metal = 0, mass = 220, health = 400,
    vital = true,    -- a side that has none left has lost
    power = 12,      -- energy a second
  },
  mine = {
    shape = "mine", top = "wheel", pivot = 56, metal = 120, mass = 80, health = 90,
    mines = 9,       -- metal a second; it must stand over a deposit
  },
  turbine = {
    shape = "turbine", top = "rotor", pivot = 78, metal = 90, mass = 30, health = 50,
    wind_power = 45,
  },
  store = {
    shape = "store", metal = 100, mass = 90, health = 80,
    metal_cap = 500, energy_cap = 800,
  },
  cannon = { shape = "mount", top = "cannon", pivot = 34, weapon = "cannon", metal = 300, mass = 110, health = 130 },
  laser = { shape = "mount", top = "laser", pivot = 34, weapon = "laser", metal = 450, mass = 80, health = 90 },
}
