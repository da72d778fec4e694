-- Applies batches, one after another. Returns for each 0, the number of its first condition that
-- does not hold, or -1 if its keys hold something else.
--
-- A batch names each of its records once, in parts that have one owner each.
-- KEYS: the due index, the list of chats, then each part's records and their order.
-- ARGV: the length of what the keys of records begin with, then for each batch:
--   how many parts and conditions it has;
--   for each part, how many records it names, their places, and for each of them its new contents,
--   '-' to delete it or '' to leave it;
--   for each condition, which of the batch's records it is on, and the version or '' for absent.
local call, match, sub, unpack = redis.call, string.match, string.sub, unpack
local KEYS, ARGV = KEYS, ARGV
local owner_at = ARGV[1] + 1

-- Whether each entry is to be in its index. They are changed at the end, with two commands each.
local due, chats = {}, {}

local function set_due(owner, place, contents, is_in)
  local version, time = match(contents, '^(%d+):([^:]+):')
  if time then
    local kind, rest = match(place, '^(%l+:)(.*)')
    due[kind .. time .. ':' .. owner .. '\0' .. rest .. '\0' .. version] = is_in
  end
end

-- These serve every part, as a new table costs more than filling one.
local found, put, added, removed = {}, {}, {}, {}

-- An error would end the script with other batches applied and not yet in the indexes.
local is_foreign = false
local function try(...)
  local answer = redis.pcall(...)
  if type(answer) == 'number' then return answer end
  is_foreign = true
  return 0
end

-- `at` is where the part's places begin, and `before` how many records the earlier parts name.
local function change(key, at, count, before)
  local records, order = KEYS[key], KEYS[key + 1]
  local owner, puts, adds, removes, was_listed = sub(records, owner_at), 0, 0, 0, false
  for i = 0, count - 1 do
    local place, contents, old = ARGV[at + i], ARGV[at + count + i], found[before + i + 1]
    if old and contents ~= '' then set_due(owner, place, old, false) end
    if contents == '-' then
      if old then
        removes = removes + 1
        removed[removes] = place
        was_listed = was_listed or sub(place, 1, 5) == 'chat:'
      end
    elseif contents ~= '' then
      set_due(owner, place, contents, true)
      puts = puts + 2
      put[puts - 1], put[puts] = place, contents
      if not old then
        adds = adds + 2
        added[adds - 1], added[adds] = '0', place
        if sub(place, 1, 5) == 'chat:' then chats[owner] = true end
      end
    end
  end
  if puts > 0 then call('HSET', records, unpack(put, 1, puts)) end
  if adds > 0 then try('ZADD', order, unpack(added, 1, adds)) end
  if removes > 0 then
    call('HDEL', records, unpack(removed, 1, removes))
    try('ZREM', order, unpack(removed, 1, removes))
  end
  if was_listed then chats[owner] = try('ZLEXCOUNT', order, '[chat:', '(chat;') > 0 end
end

local outcomes, starts, counts = {}, {}, {}
local at, key = 2, 3
while ARGV[at] do
  local parts, conditions, outcome, named = ARGV[at] + 0, ARGV[at + 1] + 0, 0, 0
  at = at + 2
  for part = 1, parts do
    local count = ARGV[at] + 0
    local values = redis.pcall('HMGET', KEYS[key + 2 * part - 2], unpack(ARGV, at + 1, at + count))
    if values.err then outcome = -1 end
    for i = 1, count do found[named + i] = values[i] end
    starts[part], counts[part], named, at = at + 1, count, named + count, at + 1 + 2 * count
  end
  for condition = 1, conditions do
    local old = found[ARGV[at] + 0]
    if outcome == 0 and (old and match(old, '^%d+') or '') ~= ARGV[at + 1] then outcome = condition end
    at = at + 2
  end
  named, is_foreign = 0, false
  for part = 1, parts do
    if outcome == 0 then change(key, starts[part], counts[part], named) end
    key, named = key + 2, named + counts[part]
  end
  outcomes[#outcomes + 1] = is_foreign and -1 or outcome
end

local function update(index, entries)
  local adds, removes = 0, 0
  local function flush()
    if adds > 0 then call('ZADD', index, unpack(added, 1, adds)); adds = 0 end
    if removes > 0 then call('ZREM', index, unpack(removed, 1, removes)); removes = 0 end
  end
  for entry, is_in in pairs(entries) do
    if is_in then
      adds = adds + 2
      added[adds - 1], added[adds] = '0', entry
    else
      removes = removes + 1
      removed[removes] = entry
    end
    -- `unpack` can give 8000 values.
    if adds + removes >= 4000 then flush() end
  end
  flush()
end
update(KEYS[1], due)
update(KEYS[2], chats)
return outcomes
