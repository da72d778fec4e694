-- Applies a batch. Returns 0, or the number of the first condition that does not hold.
--
-- KEYS: the due index, the list of chats, then the owner's key for each condition and each change.
-- ARGV: the length of what owners' keys begin with, the number of conditions, then two for each:
--   a condition: the place, and the version or '' for absent;
--   a change: the place, and the contents or '' to delete. No two are to the same record.
local call, match, sub = redis.call, string.match, string.sub
local KEYS, ARGV = KEYS, ARGV
local due_index, chats = KEYS[1], KEYS[2]
local owner_at, first_change = ARGV[1] + 1, ARGV[2] + 3

-- All the reading comes first, so that nothing has been written if it fails.
local found, known = {}, {}
for i = 3, #KEYS do
  local key, place = KEYS[i], ARGV[2 * i - 3]
  local id = key .. '\0' .. place
  local member = known[id]
  if member == nil then
    member = call('ZRANGE', key, '[' .. place .. '\0', '(' .. place .. '\1', 'BYLEX')[1] or false
    known[id] = member
  end
  if i < first_change and (member and match(member, '^%d+', #place + 2) or '') ~= ARGV[2 * i - 2] then
    return i - 2
  end
  found[i] = member
end

-- The entry in the due index for the contents that begin at `at` in `text`, if they have one.
local function due_entry(key, place, text, at)
  local version, due = match(text, '^(%d+):([^:]+):', at)
  if due then
    local kind, rest = match(place, '^(%l+:)(.*)')
    return kind .. due .. ':' .. sub(key, owner_at) .. '\0' .. rest .. '\0' .. version
  end
end

local added, count = {}, 0
for i = first_change, #KEYS do
  local key, place, contents, old = KEYS[i], ARGV[2 * i - 3], ARGV[2 * i - 2], found[i]
  local is_put = contents ~= ''

  local was_due = old and due_entry(key, place, old, #place + 2)
  local is_due = is_put and due_entry(key, place, contents, 1)
  if was_due ~= is_due then
    if was_due then call('ZREM', due_index, was_due) end
    if is_due then call('ZADD', due_index, '0', is_due) end
  end

  -- By range, as ZREM would copy the old body to the append-only file.
  if old then call('ZREMRANGEBYLEX', key, '[' .. place .. '\0', '(' .. place .. '\1') end
  if is_put then
    added[count + 1], added[count + 2] = '0', place .. '\0' .. contents
    count = count + 2
  end

  -- An owner's puts share a command, well within the 8000 values that `unpack` can give.
  local lists = is_put == not old and sub(place, 1, 5) == 'chat:'
  if count > 0 and (lists or count >= 1000 or KEYS[i + 1] ~= key) then
    call('ZADD', key, unpack(added, 1, count))
    count = 0
  end

  if lists and is_put then
    call('ZADD', chats, '0', sub(key, owner_at))
  elseif lists and call('ZLEXCOUNT', key, '[chat:', '(chat;') == 0 then
    call('ZREM', chats, sub(key, owner_at))
  end
end
return 0
