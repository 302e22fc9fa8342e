-- All that a mod is given. Whatever could outlast the step limit is left out: pcall, which would
-- catch it; metatables, whose finalisers run unwatched; and C functions that can loop without end.

local repeatable = ...

for _, name in ipairs { "dump", "find", "gmatch", "gsub", "match", "rep" } do
  string[name] = nil -- also as methods of strings
end

local function insert(list, place, value)
  if value == nil then
    place, value = #list + 1, place
  end
  for index = #list, place, -1 do
    list[index + 1] = list[index]
  end
  list[place] = value
end

local function remove(list, place)
  local last = #list
  local value = list[place or last]
  for index = place or last, last do
    list[index] = list[index + 1]
  end
  return value
end

return {
  assert = repeatable.assert, error = repeatable.error, tostring = repeatable.tostring,
  next = repeatable.next, pairs = repeatable.pairs,
  ipairs = ipairs, select = select, tonumber = tonumber, type = type,
  math = math,
  string = string,
  table = { concat = table.concat, unpack = table.unpack, insert = insert, remove = remove },
}
