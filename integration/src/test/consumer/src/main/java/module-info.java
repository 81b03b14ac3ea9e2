module org.example {
    requires io.piececast;
    requires io.piececast.table;
}
