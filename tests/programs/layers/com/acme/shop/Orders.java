package com.acme.shop;

import net.quiet.db.Driver;

/** An application between a framework and a library. */
public final class Orders {
    public static void list() throws InterruptedException {
        load();
    }

    static void load() throws InterruptedException {
        Driver.query(9);
    }
}
