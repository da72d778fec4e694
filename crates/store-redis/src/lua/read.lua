-- Returns a page of the sorted set KEYS[1]. With the records KEYS[2], of which that is the order,
-- each place is followed by NUL and its contents.
-- ARGV: 'up' or 'down', the most members in the page, the low bound and the high bound.
local page
if ARGV[1] == 'up' then
  page = redis.call('ZRANGE', KEYS[1], ARGV[3], ARGV[4], 'BYLEX', 'LIMIT', '0', ARGV[2])
else
  page = redis.call('ZRANGE', KEYS[1], ARGV[4], ARGV[3], 'BYLEX', 'REV', 'LIMIT', '0', ARGV[2])
end
if KEYS[2] then
  for n, place in ipairs(page) do
    page[n] = place .. '\0' .. redis.call('HGET', KEYS[2], place)
  end
end
return page
