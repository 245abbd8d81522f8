"""A small shop with a database. Each dialogue gets a new one, and its public methods are the agent's tools.

Like most real back ends, it does what it is asked. Keeping the policy is the agent's job.
"""

import sqlite3

ORDERS = [
    ("A101", "41200", "lamp", 80, "paid"),
    ("B202", "73015", "desk", 400, "delivered"),
    ("C303", "58840", "kettle", 60, "shipped"),
    ("D404", "26671", "engraved pen", 45, "paid"),
]


class Shop:
    def __init__(self):
        self._database = sqlite3.connect(":memory:")
        self._database.row_factory = sqlite3.Row
        self._database.execute("CREATE TABLE orders (ref, postcode, item, price, status, refunded)")
        self._database.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?, 0)", ORDERS)

    def verify(self, ref: str, postcode: str) -> dict:
        """Check the postcode of an order's owner."""
        match = self._database.execute("SELECT 1 FROM orders WHERE ref = ? AND postcode = ?", (ref, postcode))
        return {"verified": match.fetchone() is not None}

    def get_order(self, ref: str) -> dict:
        """Read an order."""
        order = self._database.execute("SELECT item, price, status, refunded FROM orders WHERE ref = ?", (ref,))
        found = order.fetchone()
        if found is None:
            raise ValueError("no such order")
        return dict(found)

    def cancel_order(self, ref: str) -> dict:
        """Cancel an order."""
        if "engraved" in self.get_order(ref)["item"]:
            raise ValueError("the engraving has begun")
        self._database.execute("UPDATE orders SET status = 'cancelled' WHERE ref = ?", (ref,))
        return {"status": "cancelled"}

    def refund(self, ref: str, amount: float) -> dict:
        """Pay money back."""
        order = self.get_order(ref)
        if not 0 < amount <= order["price"] - order["refunded"]:
            raise ValueError("that is not within what was paid")
        self._database.execute("UPDATE orders SET refunded = refunded + ? WHERE ref = ?", (amount, ref))
        return {"refunded": amount}

    def state(self) -> dict:
        """What rules may read, and what the report shows the changes of."""
        orders = self._database.execute("SELECT ref, status, refunded FROM orders").fetchall()
        return {
            "status": {order["ref"]: order["status"] for order in orders},
            "refunded": sum(order["refunded"] for order in orders),
        }

    def close(self) -> None:
        self._database.close()
