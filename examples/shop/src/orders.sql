CREATE TABLE IF NOT EXISTS order_items (
    customer     TEXT    NOT NULL,
    number       INTEGER NOT NULL,
    name         TEXT    NOT NULL,
    pence        INTEGER NOT NULL,
    state        TEXT    NOT NULL CHECK (state IN ('preparing', 'shipped', 'cancelled')),
    -- The id of the turn that cancelled it.
    cancelled_by TEXT,
    PRIMARY KEY (customer, number, name)
);

CREATE TABLE IF NOT EXISTS returns (
    customer  TEXT    NOT NULL,
    number    INTEGER NOT NULL,
    name      TEXT    NOT NULL,
    remedy    TEXT    NOT NULL CHECK (remedy IN ('refund', 'replacement')),
    photo     BLOB    NOT NULL,
    -- The id of the turn that booked it.
    booked_by TEXT    NOT NULL,
    PRIMARY KEY (customer, number, name)
);

-- The photo for a return that is not booked yet.
CREATE TABLE IF NOT EXISTS return_photos (
    customer TEXT    NOT NULL,
    number   INTEGER NOT NULL,
    name     TEXT    NOT NULL,
    photo    BLOB    NOT NULL,
    PRIMARY KEY (customer, number, name)
);

CREATE TRIGGER IF NOT EXISTS photo_has_moved AFTER INSERT ON returns BEGIN
    DELETE FROM return_photos WHERE customer = new.customer AND number = new.number AND name = new.name;
END;

-- Each new customer gets a copy of these.
INSERT OR IGNORE INTO order_items (customer, number, name, pence, state) VALUES
    ('sample', 48812, 'lamp',   2400, 'preparing'),
    ('sample', 48812, 'mugs',   1250, 'preparing'),
    ('sample', 48812, 'rug',    5900, 'preparing'),
    ('sample', 48790, 'kettle', 3200, 'shipped'),
    ('sample', 48790, 'towels', 1800, 'preparing'),
    ('sample', 48655, 'clock',  2100, 'shipped');
