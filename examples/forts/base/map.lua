map = {
  ground = { -- { x, height }, from left to right
    { 0, 0 }, { 820, 0 }, { 900, -30 }, { 1000, -95 }, { 1090, -80 }, { 1180, 30 }, { 1245, 135 }, { 1300, 170 },
    { 1360, 125 }, { 1430, 20 }, { 1520, -85 }, { 1610, -90 }, { 1700, -30 }, { 1780, 0 }, { 2600, 0 },
  },
  deposits = { 150, 620, 750, 1850, 2450 },
  -- Each side's structure starts at its x, and it may build within its territory.
  player = { structure = "keep", x = 200, territory = { 20, 900 } },
  enemy = { structure = "keep", x = 2400, territory = { 1700, 2580 } },
}
