import java.util.Arrays;
import java.util.List;

/** What Specimens cannot have, as it must compile on 8. */
final class SpecimensOf17 {
    sealed interface Tree permits Leaf, Branch {}

    record Leaf() implements Tree {}

    record Branch<T>(@Specimens.Mark("component") int weight, @Specimens.Use T label, List<Tree> children)
        implements Tree {}

    static String exercise() {
        Branch<String> branch = new Branch<>(1, "top", List.of(new Leaf()));
        return branch + Arrays.toString(Tree.class.getPermittedSubclasses()) + Leaf.class.isRecord()
            + Leaf.class.getNestHost() + Branch.class.getRecordComponents()[2].getGenericSignature();
    }
}
