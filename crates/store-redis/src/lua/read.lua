-- Returns a page of each sorted set in KEYS, all from one moment.
-- ARGV: 'up' or 'down', the most members in a page, then each key's low and high bound.
local pages = {}
for i, key in ipairs(KEYS) do
  local low, high = ARGV[2 * i + 1], ARGV[2 * i + 2]
  if ARGV[1] == 'up' then
    pages[i] = redis.call('ZRANGE', key, low, high, 'BYLEX', 'LIMIT', '0', ARGV[2])
  else
    pages[i] = redis.call('ZRANGE', key, high, low, 'BYLEX', 'REV', 'LIMIT', '0', ARGV[2])
  end
end
return pages
