-- Lengths are in world units, of which a usual strut has 100. Times are in seconds.

rules = {
  gravity = 500,
  wind = 4,              -- a sideways pull, so that nothing balances on a hinge
  drag = 0.4,            -- the share of its speed that a joint loses in a second
  joint_mass = 5,
  hold_seconds = 5,      -- a new strut is rigid for this long
  break_degrees = 30,    -- a strut in no triangle breaks once it has turned this far

  fire_damage = 7,       -- health a second, times a material's burn_speed
  spread_seconds = 4,    -- until a fire reaches its neighbours, over its burn_speed
  repair_rate = 60,      -- health a second
  repair_price = 0.15,   -- metal for each point of health

  start_metal = 700,
  start_energy = 500,
  metal_cap = 1000,
  energy_cap = 1000,
  turbine_height = 500,  -- above the ground, at which a turbine gives all its wind_power

  truce_seconds = 40,    -- before the opponent's first shot, unless it is shot at
  opponent_seconds = 8,  -- between its shots
  opponent_error = 2.5,  -- in degrees
  opponent_douses = 1.5, -- it puts out one fire this often
}

-- A copy of `original` with some fields changed, for a mod to make new things from old.
function like(original, changes)
  local copy = {}
  for key, value in pairs(original) do copy[key] = value end
  for key, value in pairs(changes) do copy[key] = value end
  return copy
end
