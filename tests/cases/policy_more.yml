# More cases of the kinds in policy.yml. They are model-written, and their answers are reasoned.
# The contract cases go from source to verdict; each of the others once passed wrongly.

- name: contract-rpc-clean
  about: The code has each declared rpc and no other.
  truth: reasoned
  files:
    architecture.ag: |
      contract Cart { rpc Add(A) -> B rpc Drop(A) -> B }
      component Api { paths: "src/**" implements: Cart }
    src/cart.proto: |
      syntax = "proto3";
      service Cart {
        rpc Add(A) returns (B);
        rpc Drop(A) returns (B);
        rpc Get(A) returns (B);
      }
    src/server.py: |
      import cart_pb2_grpc

      class Carts(cart_pb2_grpc.CartServicer):
          def Add(self, request, context): ...
          def Drop(self, request, context): ...
  expect:
    violations: []

- name: contract-rpc-undeclared
  about: The code has one rpc that the contract lacks.
  truth: reasoned
  files:
    architecture.ag: |
      contract Cart { rpc Add(A) -> B }
      component Api { paths: "src/**" implements: Cart }
    src/cart.proto: |
      syntax = "proto3";
      service Cart {
        rpc Add(A) returns (B);
        rpc Drop(A) returns (B);
        rpc Get(A) returns (B);
      }
    src/server.py: |
      import cart_pb2_grpc

      class Carts(cart_pb2_grpc.CartServicer):
          def Add(self, request, context): ...
          def Drop(self, request, context): ...
  expect:
    violations:
    - type: implements_undeclared
      invariant: Cart
      file: src/server.py

- name: contract-rpc-unserved
  about: The code lacks a declared rpc.
  truth: reasoned
  files:
    architecture.ag: |
      contract Cart { rpc Add(A) -> B rpc Drop(A) -> B rpc Get(A) -> B }
      component Api { paths: "src/**" implements: Cart }
    src/cart.proto: |
      syntax = "proto3";
      service Cart {
        rpc Add(A) returns (B);
        rpc Drop(A) returns (B);
        rpc Get(A) returns (B);
      }
    src/server.py: |
      import cart_pb2_grpc

      class Carts(cart_pb2_grpc.CartServicer):
          def Add(self, request, context): ...
          def Drop(self, request, context): ...
  expect:
    violations:
    - type: implements_undeclared
      invariant: Cart

- name: contract-graphql-clean
  about: The code has each declared GraphQL field and no other.
  truth: reasoned
  files:
    architecture.ag: |
      contract Cart { query cart mutation addItem }
      component Api { paths: "src/**" implements: Cart }
    src/schema.py: |
      import strawberry

      @strawberry.type
      class Query:
          @strawberry.field
          def cart(self) -> str: ...

      @strawberry.type
      class Mutation:
          @strawberry.mutation
          def add_item(self) -> str: ...
  expect:
    violations: []

- name: contract-graphql-undeclared
  about: The code has one GraphQL field that the contract lacks.
  truth: reasoned
  files:
    architecture.ag: |
      contract Cart { query cart }
      component Api { paths: "src/**" implements: Cart }
    src/schema.py: |
      import strawberry

      @strawberry.type
      class Query:
          @strawberry.field
          def cart(self) -> str: ...

      @strawberry.type
      class Mutation:
          @strawberry.mutation
          def add_item(self) -> str: ...
  expect:
    violations:
    - type: implements_undeclared
      invariant: Cart
      file: src/schema.py

- name: contract-graphql-unserved
  about: The code lacks a declared GraphQL field.
  truth: reasoned
  files:
    architecture.ag: |
      contract Cart { query cart query carts mutation addItem }
      component Api { paths: "src/**" implements: Cart }
    src/schema.py: |
      import strawberry

      @strawberry.type
      class Query:
          @strawberry.field
          def cart(self) -> str: ...

      @strawberry.type
      class Mutation:
          @strawberry.mutation
          def add_item(self) -> str: ...
  expect:
    violations:
    - type: implements_undeclared
      invariant: Cart

- name: contract-topic-clean
  about: The code has each declared topic and no other.
  truth: reasoned
  files:
    architecture.ag: |
      contract Cart { publishes: "cart.filled" subscribes: "cart.paid" }
      component Api { paths: "src/**" implements: Cart }
    src/bus.ts: |
      import { Kafka } from 'kafkajs';
      const kafka = new Kafka({});
      const producer = kafka.producer();
      const consumer = kafka.consumer({ groupId: 'g' });
      producer.send({ topic: 'cart.filled', messages: [] });
      consumer.subscribe({ topic: 'cart.paid' });
  expect:
    violations: []

- name: contract-topic-undeclared
  about: The code has one topic that the contract lacks.
  truth: reasoned
  files:
    architecture.ag: |
      contract Cart { subscribes: "cart.paid" }
      component Api { paths: "src/**" implements: Cart }
    src/bus.ts: |
      import { Kafka } from 'kafkajs';
      const kafka = new Kafka({});
      const producer = kafka.producer();
      const consumer = kafka.consumer({ groupId: 'g' });
      producer.send({ topic: 'cart.filled', messages: [] });
      consumer.subscribe({ topic: 'cart.paid' });
  expect:
    violations:
    - type: implements_undeclared
      invariant: Cart
      file: src/bus.ts

- name: contract-topic-unserved
  about: The code lacks a declared topic.
  truth: reasoned
  files:
    architecture.ag: |
      contract Cart { publishes: "cart.filled" publishes: "cart.lost" subscribes: "cart.paid" }
      component Api { paths: "src/**" implements: Cart }
    src/bus.ts: |
      import { Kafka } from 'kafkajs';
      const kafka = new Kafka({});
      const producer = kafka.producer();
      const consumer = kafka.consumer({ groupId: 'g' });
      producer.send({ topic: 'cart.filled', messages: [] });
      consumer.subscribe({ topic: 'cart.paid' });
  expect:
    violations:
    - type: implements_undeclared
      invariant: Cart

- name: machine-tuple-csharp
  about: Each element of a C# tuple assignment is a write.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { deny transition * -> Draft }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/A.cs: |
      class A { void F(O o) { (o.status, o.n) = (Status.Draft, 1); } }
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/A.cs

- name: machine-tuple-typescript
  about: Each element of an array pattern is a write.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { deny transition * -> Draft }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/a.ts: |
      function f(o) { [o.status, o.n] = [Status.Draft, 1]; }
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/a.ts

- name: machine-nullish
  about: The default after ?? is written.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { deny transition * -> Draft }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/a.ts: |
      function f(o, s) { o.status = s ?? Status.Draft; }
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/a.ts

- name: machine-python-or
  about: The default after `or` is written.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { deny transition * -> Draft }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/a.py: |
      def f(o, s):
          o.status = s or Status.Draft
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/a.py

- name: machine-elvis
  about: 'The default after ?: is written.'
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { deny transition * -> Draft }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/a.kt: |
      fun f(o: O?, s: Status?) {
          o?.status = s ?: Status.Draft
      }
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/a.kt

- name: machine-csharp-nullish
  about: The default after ?? is written in C# too.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { deny transition * -> Draft }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/A.cs: |
      class A { void F(O o, Status? s) { o.status = s ?? Status.Draft; } }
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/A.cs

- name: machine-local-enum
  about: An enum that is required inside a function is still an enum.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { deny transition * -> Draft }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/a.ts: |
      function f(o) { const { Status } = require('./s'); o.status = Status.Draft; }
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/a.ts

- name: machine-label
  about: A break out of a labelled block arrives after it, where the guard fails.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { allow transition Draft -> Paid allow transition Paid -> Shipped }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/a.ts: |
      function f(o) { a: { if (o.status !== Status.Draft) break a; } o.status = Status.Paid; }
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/a.ts

- name: machine-for-else
  about: A loop that runs no round reaches its else unguarded.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { allow transition Draft -> Paid allow transition Paid -> Shipped }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/a.py: |
      def f(o, xs):
          for x in xs:
              if o.status != Status.Draft:
                  break
          else:
              o.status = Status.Paid
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/a.py

- name: machine-out
  about: An out argument rebinds the variable, which voids its guard.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { allow transition Draft -> Paid allow transition Paid -> Shipped }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/A.cs: |
      class A { void F(O o) { if (o.status == Status.Draft) { d.TryGetValue(1, out o); o.status = Status.Paid; } } }
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/A.cs

- name: permission-post-delete
  about: A method named Delete deletes, though a form posts to it.
  truth: reasoned
  files:
    architecture.ag: |
      enum Role { Admin | Clerk }
      data Invoice { id: Int }
      component Web { paths: "src/**" }
      permission P on Invoice { allow Role.Admin -> delete }
    src/C.cs: |
      public class BillsController : ControllerBase
      {
          [HttpPost] public IActionResult DeleteConfirmed(Invoice i) => null;
      }
  expect:
    violations:
    - type: permission_violation
      invariant: P
      file: src/C.cs

- name: permission-two-verbs
  about: A method performs the operation of each of its verbs.
  truth: reasoned
  files:
    architecture.ag: |
      enum Role { Admin | Clerk }
      data Invoice { id: Int }
      component Web { paths: "src/**" }
      permission P on Invoice { allow Role.Admin -> delete }
    src/C.cs: |
      public class BillsController : ControllerBase
      {
          [HttpPost, HttpDelete] public IActionResult Remove(Invoice i) => null;
      }
  expect:
    violations:
    - type: permission_violation
      invariant: P
      file: src/C.cs

- name: permission-accept-verbs
  about: AcceptVerbs names verbs too.
  truth: reasoned
  files:
    architecture.ag: |
      enum Role { Admin | Clerk }
      data Invoice { id: Int }
      component Web { paths: "src/**" }
      permission P on Invoice { allow Role.Admin -> delete }
    src/C.cs: |
      public class BillsController : ControllerBase
      {
          [AcceptVerbs("DELETE")] public IActionResult Remove(Invoice i) => null;
      }
  expect:
    violations:
    - type: permission_violation
      invariant: P
      file: src/C.cs

- name: permission-partly-refused
  about: A role that is turned away only sometimes is admitted.
  truth: reasoned
  files:
    architecture.ag: |
      enum Role { Admin | Clerk }
      data Invoice { id: Int }
      component Web { paths: "src/**" }
      permission P on Invoice { deny Role.Clerk -> delete }
    src/C.cs: |
      public class BillsController : ControllerBase
      {
          [HttpDelete] public IActionResult Remove(Invoice i) { if (User.IsInRole("Clerk") && i.Paid) return Forbid(); return Ok(); }
      }
  expect:
    violations:
    - type: permission_violation
      invariant: P
      file: src/C.cs

- name: di-record
  about: A record that takes a registered service injects it.
  truth: reasoned
  files:
    architecture.ag: |
      component Host { paths: "src/host/**" }
      component Pages { paths: "src/pages/**" }
      component Logic { paths: "src/logic/**" }
      component Storage { paths: "src/storage/**" }
      di_policy W { deny inject Pages -> Storage }
    src/logic/I.cs: |
      public interface IT { }
    src/storage/T.cs: |
      public class T : IT { }
    src/pages/P.cs: |
      public record P(Lazy<IT> t);
    src/host/Program.cs: |
      s.AddScoped<IT, T>();
  expect:
    violations:
    - type: di_violation
      invariant: W
      file: src/pages/P.cs

- name: di-alias
  about: A using alias stands for its type.
  truth: reasoned
  files:
    architecture.ag: |
      component Host { paths: "src/host/**" }
      component Pages { paths: "src/pages/**" }
      component Logic { paths: "src/logic/**" }
      component Storage { paths: "src/storage/**" }
      di_policy W { deny inject Pages -> Storage }
    src/storage/T.cs: |
      namespace S; public class T { }
    src/pages/P.cs: |
      using X = S.T;
      public class P { public P(X t) { } }
  expect:
    violations:
    - type: di_violation
      invariant: W
      file: src/pages/P.cs

- name: di-static-form
  about: A ServiceDescriptor registers a service.
  truth: reasoned
  files:
    architecture.ag: |
      component Host { paths: "src/host/**" }
      component Pages { paths: "src/pages/**" }
      component Logic { paths: "src/logic/**" }
      component Storage { paths: "src/storage/**" }
      di_policy W { deny lifetime singleton -> scoped }
    src/logic/L.cs: |
      public class A(B b) { }
      public class B(C c) { }
      public class C { }
      public class D { }
      public class E(D d) { }
    src/host/Program.cs: |
      s.Add(ServiceDescriptor.Singleton<A, A>()); s.Add(ServiceDescriptor.Scoped<B, B>());
  expect:
    violations:
    - type: di_violation
      invariant: W

- name: di-partial
  about: The constructor of a partial class may be in any part.
  truth: reasoned
  files:
    architecture.ag: |
      component Host { paths: "src/host/**" }
      component Pages { paths: "src/pages/**" }
      component Logic { paths: "src/logic/**" }
      component Storage { paths: "src/storage/**" }
      di_policy W { deny lifetime singleton -> scoped }
    src/logic/A.cs: |
      namespace N; public partial class A { }
    src/logic/A2.cs: |
      namespace N; public partial class A { public A(B b) { } }
      public class B { }
    src/host/Program.cs: |
      using N;
      s.AddSingleton<A>(); s.AddScoped<B>();
  expect:
    violations:
    - type: di_violation
      invariant: W

- name: workflow-merged
  about: The run for a merged pull request has the base branch as its ref.
  truth: reasoned
  files:
    architecture.ag: |
      node npm_registry : package_registry {}
      node images : container_registry {}
      node site : static_host {}
      node rel : release_host {}
      component Rel { paths: ".github/workflows/release.yml" }
      workflow_policy S { deny publish * -> npm_registry when pull_request }
    .github/workflows/release.yml: |
      on: {pull_request: {types: [closed]}}
      jobs:
        main:
          runs-on: ubuntu-latest
          steps:
            - {run: npm publish, if: "github.ref == 'refs/heads/main'"}
  expect:
    violations:
    - type: workflow_violation
      invariant: S
      file: .github/workflows/release.yml

- name: workflow-not-success
  about: A job with !success() can run although the job that it needs was skipped.
  truth: reasoned
  files:
    architecture.ag: |
      node npm_registry : package_registry {}
      node images : container_registry {}
      node site : static_host {}
      node rel : release_host {}
      component Rel { paths: ".github/workflows/release.yml" }
      workflow_policy S { deny publish * -> npm_registry when pull_request }
    .github/workflows/release.yml: |
      on: pull_request
      jobs:
        a:
          if: github.event_name == 'push'
          steps: [{run: ls}]
        b:
          needs: a
          if: ${{ !success() }}
          steps: [{run: npm publish}]
  expect:
    violations:
    - type: workflow_violation
      invariant: S
      file: .github/workflows/release.yml

- name: workflow-dry-variable
  about: A dry run that depends on a variable may be a real one.
  truth: reasoned
  files:
    architecture.ag: |
      node npm_registry : package_registry {}
      node images : container_registry {}
      node site : static_host {}
      node rel : release_host {}
      component Rel { paths: ".github/workflows/release.yml" }
      workflow_policy S { deny publish * -> npm_registry when pull_request }
    .github/workflows/release.yml: |
      on: pull_request
      jobs:
        main:
          runs-on: ubuntu-latest
          steps:
            - run: npm publish --dry-run=$DRY
  expect:
    violations:
    - type: workflow_violation
      invariant: S
      file: .github/workflows/release.yml

- name: workflow-background
  about: A command after a single & is no part of the echo before it.
  truth: reasoned
  files:
    architecture.ag: |
      node npm_registry : package_registry {}
      node images : container_registry {}
      node site : static_host {}
      node rel : release_host {}
      component Rel { paths: ".github/workflows/release.yml" }
      workflow_policy S { deny publish * -> npm_registry when pull_request }
    .github/workflows/release.yml: |
      on: pull_request
      jobs:
        main:
          runs-on: ubuntu-latest
          steps:
            - run: echo go & npm publish
  expect:
    violations:
    - type: workflow_violation
      invariant: S
      file: .github/workflows/release.yml

- name: machine-object-pattern
  about: Destructuring rebinds the variable, which voids its guard.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { allow transition Draft -> Paid allow transition Paid -> Shipped }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/a.ts: |
      function f(o, r) { if (o.status === Status.Draft) { ({ o } = r); o.status = Status.Paid; } }
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/a.ts

- name: machine-walrus
  about: An assignment expression rebinds the variable, which voids its guard.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { allow transition Draft -> Paid allow transition Paid -> Shipped }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/a.py: |
      def f(o):
          if o.status == Status.Draft:
              log(o := g())
              o.status = Status.Paid
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/a.py

- name: machine-if-def
  about: 'A guard in one branch of an #if does not hold in the other.'
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Shipped | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { allow transition Draft -> Paid allow transition Paid -> Shipped }
    .aglang/extractors/moves.agq.yml: |
      id: Moves
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/A.cs: |
      class A { void F(O o) {
      #if DEBUG
       if (o.status != Status.Draft) return;
      #else
       o.status = Status.Paid;
      #endif
      } }
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/A.cs

- name: permission-else-branch
  about: 'Each branch of an #if is judged.'
  truth: reasoned
  files:
    architecture.ag: |
      enum Role { Admin | Clerk }
      data Invoice { id: Int }
      component Web { paths: "src/**" }
      permission P on Invoice { allow Role.Admin -> delete }
    src/C.cs: "public class BillsController : ControllerBase\n{\n    \n#if DEBUG\n    [Authorize(Roles = \"Admin\")]\n#else\n    [Authorize]\n#endif\n    [HttpDelete] public Invoice Remove(int id) => null;\n\
      }\n"
  expect:
    violations:
    - type: permission_violation
      invariant: P
      file: src/C.cs

- name: di-else-branch
  about: 'A registration in an #else counts.'
  truth: reasoned
  files:
    architecture.ag: |
      component Host { paths: "src/host/**" }
      component Pages { paths: "src/pages/**" }
      component Logic { paths: "src/logic/**" }
      component Storage { paths: "src/storage/**" }
      di_policy W { deny lifetime singleton -> scoped }
    src/logic/L.cs: |
      public class A(B b) { }
      public class B(C c) { }
      public class C { }
      public class D { }
      public class E(D d) { }
    src/host/Program.cs: |
      s.AddScoped<B>();
      #if DEBUG
      s.AddScoped<A>();
      #else
      s.AddSingleton<A>();
      #endif
  expect:
    violations:
    - type: di_violation
      invariant: W

- name: reach-through-a-node
  about: A query leads on from a node that no rule names, so its technology still counts.
  truth: reasoned
  files:
    architecture.ag: |
      node bus : redis {}
      component Web { paths: "web/**" }
      component Worker { paths: "worker/**" }
      invariant Apart { deny reach Web -> Worker }
    .aglang/extractors/listens.agq.yml: |
      id: Listens
      owner: platform
      version: 1
      confidence: definite
      match: {kind: call, callee: listen}
      emit: {kind: flow, from: bus, to: "$subject"}
    web/a.py: |
      import redis
      client = redis.Redis()
    worker/a.py: |
      bus.listen(Topic.Orders)
  expect:
    violations:
    - type: reach_violation
      invariant: Apart

- name: router-with-code
  about: A load balancer's routes count, although it has a script too.
  truth: reasoned
  files:
    architecture.ag: |
      node edge : load_balancer {}
      component Proxy { paths: "proxy/**" runs_on: edge }
      component Admin { paths: "admin/**" }
      invariant Hidden { deny flow Proxy -> Admin }
    proxy/nginx.conf: |
      location /admin { proxy_pass http://Admin; }
    proxy/health.py: |
      print("ok")
    admin/a.py: |
      print("ok")
  expect:
    violations:
    - type: flow_violation
      invariant: Hidden
      file: proxy/nginx.conf

- name: permission-table-name
  about: A method that uses the table `Invoices` is about invoices.
  truth: reasoned
  files:
    architecture.ag: |
      enum Role { Admin }
      data Invoice { id: Int }
      component Api { paths: "src/**" }
      permission Billing on Invoice { allow Role.Admin -> delete }
    src/A.cs: |
      class Accounts { [HttpDelete] public void Remove(int id) { db.Invoices.Remove(id); } }
  expect:
    violations:
    - type: permission_violation
      invariant: Billing
      file: src/A.cs

- name: di-keyed-factory
  about: A function of a key, or a map, injects what it hands out.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Store { paths: "store/**" }
      di_policy Wiring { deny inject Web -> Store }
    web/A.cs: |
      class A(Func<string, IStore> stores) {}
    store/Store.cs: |
      interface IStore {}
  expect:
    violations:
    - type: di_violation
      invariant: Wiring
      file: web/A.cs

- name: machine-reloaded
  about: Conditions that contradict each other are no proof of dead code. The later one counts.
  truth: reasoned
  files:
    architecture.ag: |
      enum Status { Draft | Paid | Cancelled }
      data Order { status: Status }
      component Orders { paths: "src/**" }
      machine Life on Order.status { allow transition Draft -> Paid }
    .aglang/extractors/q.agq.yml: |
      id: Q
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: status, valueEnum: Status}
      emit: {kind: transition, data: Order, field: status, from: "$previousMember", to: "$valueMember"}
    src/bad.py: |
      def f(o):
          if o.status == Status.Draft:
              o.refresh()
              if o.status == Status.Cancelled:
                  o.status = Status.Paid
    src/good.py: |
      def f(o):
          if o.status == Status.Cancelled:
              o.reopen()
              if o.status == Status.Draft:
                  o.status = Status.Paid
  expect:
    violations:
    - type: state_machine_violation
      invariant: Life
      file: src/bad.py

- name: value-recomputed
  about: A call may change a value between a write and a test of it.
  truth: reasoned
  files:
    architecture.ag: |
      data Cart { total: Int approved: Bool }
      component Carts { paths: "src/**" }
      value_policy Large { require Cart.approved == true when Cart.total > 50 }
    .aglang/extractors/q.agq.yml: |
      id: Q
      owner: platform
      version: 1
      confidence: definite
      match: {kind: assignment, property: approved}
      emit: {kind: value, subject: Cart, path: approved, relation: "==", value: "$value"}
    src/bad.py: |
      def f(c):
          c.total = 0
          c.recompute()
          if c.total > 100:
              c.approved = False
    src/good.py: |
      def f(c):
          c.total = 100
          c.empty()
          if c.total < 10:
              c.approved = False
  expect:
    violations:
    - type: value_policy_violation
      invariant: Large
      file: src/bad.py

- name: event-preceded-only-in-a-test
  about: An event in a test precedes nothing in the code that it tests.
  truth: reasoned
  files:
    architecture.ag: |
      data Order { id: Int }
      component Orders { paths: "src/**" }
      event_policy Sequence { require event Ship preceded_by Pay by Order }
    .aglang/extractors/q.agq.yml: |
      id: Q
      owner: platform
      version: 1
      confidence: definite
      match: {kind: call, callee: emit}
      emit: {kind: event, event: "$argumentMember", scope: Order}
    src/a.py: |
      def f():
          emit(Event.SHIP)
    src/test_a.py: |
      def test_f():
          emit(Event.PAY)
  expect:
    violations:
    - type: event_policy_violation
      invariant: Sequence
      file: src/a.py
