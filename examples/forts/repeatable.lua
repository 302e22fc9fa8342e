-- Lua's own `next` and `tostring` depend on addresses in memory, which differ from run to run.
-- These stand in for them, so that a replay meets the same game.

local raw_next, raw_tostring, sort, concat = next, tostring, table.sort, table.concat
local format, gsub, sub, randomseed = string.format, string.gsub, string.sub, math.randomseed

-- Tables and functions are numbered as they are first met.
local serials, met = setmetatable({}, { __mode = "k" }), 0
local function serial(value)
  if not serials[value] then
    met = met + 1
    serials[value] = met
  end
  return serials[value]
end

local function is_object(value)
  return type(value) == "table" or type(value) == "function"
end

local function show(value)
  return is_object(value) and format("%s: %d", type(value), serial(value)) or raw_tostring(value)
end

-- What `value` holds, down to `depth`.
local function describe(value, depth)
  if not is_object(value) then return format("%q", value) end
  local entries = {}
  if type(value) == "table" and depth > 0 then
    for key, inner in raw_next, value do
      entries[#entries + 1] = describe(key, 0) .. "=" .. describe(inner, depth - 1)
    end
    sort(entries)
  end
  return format("%s %s{%s}", type(value), serials[value] or "", concat(entries, ","))
end

-- Keys that are met together have no order but that of what they hold.
local function in_order(objects, owner)
  local descriptions, described = {}, {}
  for index, key in ipairs(objects) do
    local text = serials[key] and format("%20d", serials[key]) or describe(key, 3) .. describe(owner[key], 3)
    if described[text] then
      error("two keys are tables or functions that look alike, so their order could not repeat; use a list")
    end
    descriptions[index], described[text] = text, key
  end
  sort(descriptions)
  for index, text in ipairs(descriptions) do
    objects[index] = described[text]
    serial(objects[index])
  end
  return objects
end

-- The keys of `owner` in order, and the place of each. `also` counts as one, though it may have been cleared.
local function order_of(owner, also)
  local keys, strings, objects = {}, {}, {}
  local lists = { number = keys, string = strings, boolean = {}, table = objects, ["function"] = objects }
  for key in raw_next, owner do local list = lists[type(key)]; list[#list + 1] = key end
  if also ~= nil and owner[also] == nil then table.insert(lists[type(also)], also) end
  sort(keys)
  sort(strings)
  for _, list in ipairs { strings, { false, true }, in_order(objects, owner) } do
    table.move(list, 1, #list, #keys + 1, keys)
  end
  local places = {}
  if also ~= nil then
    for place, key in ipairs(keys) do places[key] = place end
  end
  return { keys = keys, places = places }
end

local orders = setmetatable({}, { __mode = "k" })
local function next(owner, last)
  local order = orders[owner]
  if last == nil or not (order and order.places[last]) then
    order = order_of(owner, last)
    orders[owner] = order
  end
  for place = (order.places[last] or 0) + 1, #order.keys do
    local key = order.keys[place]
    if owner[key] ~= nil then
      order.places[key] = place
      return key, owner[key]
    end
  end
  orders[owner] = nil
  return nil
end

function string.format(template, ...)
  local values, count = table.pack(...), 0
  template = gsub(template, "%%[-+ #%d.]*.", function(field)
    local conversion = sub(field, -1)
    count = count + (conversion == "%" and 0 or 1)
    local value = values[count]
    if conversion == "s" then
      values[count] = show(value)
    elseif conversion == "p" then
      values[count] = (is_object(value) or type(value) == "string") and serial(value) or "(null)"
      return sub(field, 1, -2) .. "s"
    end
  end)
  return format(template, table.unpack(values, 1, values.n))
end

randomseed(0)
function math.randomseed(seed, ...)
  return randomseed(seed or 0, ...)
end

return {
  next = next,
  pairs = function(owner) return next, owner, nil end,
  tostring = show,
  error = function(message) error(show(message)) end,
  assert = function(holds, ...)
    if not holds then error(show(... or "assertion failed!")) end
    return holds, ...
  end,
}
